// Tells each caller once about the runs that it started or joined.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>

#include "base/time.hpp"
#include "client/query/lookup.hpp"
#include "client/reply.hpp"

namespace palms::client {

struct NoticeOptions {
  std::size_t limit = 200;
  // Shared by the notices' `output` and `lines`. Output that does not fit is left out, and the
  // record's `next` then says how to get it.
  std::size_t max_output_bytes = std::size_t{1} << 20;
  // Picks runs to pass over, as if the caller had not subscribed to them. May be empty.
  std::function<bool(const Run&, const store::RunProbe&)> spare;
};

// Adds this caller's pending notices to `reply`, oldest first, but none that `reply` already tells.
// Until they are acknowledged or the session ends, no other call delivers them.
Result<> add_notices(Session& session, Reply& reply, const NoticeOptions& options = {});

// The same, but waits until there is one. The reply is empty when the wait was ended first, or,
// with `while_live`, once none of this caller's runs is live.
struct AwaitOptions {
  std::optional<Millis> timeout;
  bool while_live = false;
};
Result<Reply> await_notices(Session& session, const AwaitOptions& await,
                            const NoticeOptions& options = {});

}  // namespace palms::client
