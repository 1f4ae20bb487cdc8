// How much an announced kill can explain of this run's end.
#pragma once

#include <optional>
#include <vector>

#include "os/process.hpp"
#include "protocol/launch.hpp"
#include "protocol/messages.hpp"
#include "task/lifecycle.hpp"

namespace palms::keeper {

// Empty when it cannot hit the run. `tree` has each parent before its children.
std::optional<task::ExpectedKill::Scope> scope_of(const protocol::request::ExpectKill& kill,
                                                  const protocol::Launch& launch,
                                                  const std::vector<os::Process>& tree);

}  // namespace palms::keeper
