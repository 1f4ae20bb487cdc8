// Who is calling: one agent conversation or one terminal.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "os/process.hpp"
#include "store/index/state.hpp"

namespace palms::client {

// PALMS_CALLER; else `sent_id`; else the conversation that a hook recorded for an ancestor; else
// the client's id in the environment; else the terminal's session leader; else the nearest
// ancestor that is not a shell. `state` is asked only when needed, and may give null.
std::string identify_caller(const std::string& sent_id,
                            const std::function<store::State*()>& state);

// Names a process for as long as the machine stays up, and never another one.
std::string process_key(os::ProcessId id);
bool key_is_running(std::string_view key);
std::optional<os::ProcessId> process_with_key(std::string_view key);

}  // namespace palms::client
