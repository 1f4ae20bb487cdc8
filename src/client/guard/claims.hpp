// Holds an agent's edit against the claims of live runs, whoever started them.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.hpp"
#include "client/session.hpp"

namespace palms::client {

// With the hook's own work, this keeps within its 2 s.
constexpr Millis longest_cancel_wait{1800};

struct Edit {
  std::vector<std::string> paths;  // absolute
  std::string_view shell_call;     // the command that makes the edit, if one does
};

// Why the edit must not go ahead, and the ways on; empty when it may. Runs that an edit cancels are
// gone by then. `before_waiting` is called before waiting for them.
std::optional<std::string> refusal_of(Session& session, const Edit& edit,
                                      const std::function<void()>& before_waiting);

}  // namespace palms::client
