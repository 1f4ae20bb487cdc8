// Carries out plans. Whatever a client has written since the planning is kept.
#pragma once

#include <span>

#include "agents/setup/install_record.hpp"
#include "agents/setup/plan.hpp"

namespace palms::agents::setup {

// The program's copy comes first, so that no config ever names a program that is missing.
Result<> carry_out(const Plan& plan, InstallRecord& installed);

// Removes the program's copy and the prefix's links that set-up made, once no config names them.
void remove_unused_copy(std::span<const Client> clients, InstallRecord& installed);

}  // namespace palms::agents::setup
