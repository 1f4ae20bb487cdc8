// The names under which PALMS starts itself. They are all of a helper's command line but its id,
// so a kill by name that is aimed at a task misses it.
#pragma once

#include <string_view>

namespace palms::store {

constexpr std::string_view keeper_role = "palms-keeper";
constexpr std::string_view daemon_role = "palms-daemon";
constexpr std::string_view gateway_role = "palms-gateway";

}  // namespace palms::store
