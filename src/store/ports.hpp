// The ports that runs were given. Each has a file in `ports/` that names its latest run and task.
#pragma once

#include <cstdint>

#include "base/result.hpp"
#include "store/home.hpp"
#include "store/manifest.hpp"

namespace palms::store {

// The number in the contract's `port`. For "auto", one that is free and that no other run with
// processes has: the one that this name had in this workspace, where that can be.
Result<std::int64_t> give_port(const Home& home, const Manifest& manifest);

}  // namespace palms::store
