// Shows a change value by value. A diff of lines would print its neighbours, which may be secrets.
#pragma once

#include <string>

#include "agents/setup/clients.hpp"
#include "agents/setup/rewrite.hpp"

namespace palms::agents::setup {

// Hunks that start with "@@ KEY @@". What the user has added to PALMS's entries is shown as "…".
std::string diff_of(const ConfigFile& file, const std::string& before, const Rewrite& rewrite);

}  // namespace palms::agents::setup
