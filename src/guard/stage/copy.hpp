// Makes the private copy that a staged command runs in. No link in it leads back to a file of the
// workspace, but those that guard.share asks for.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "guard/stage/folder.hpp"
#include "store/home.hpp"
#include "task/contract.hpp"

namespace palms::guard {

constexpr std::uint64_t max_stage_files = 20000;
constexpr std::uint64_t max_stage_bytes = std::uint64_t{1} << 30;

// Errc::BadInput for what make_copy would refuse now. It writes nothing.
Result<> check_stageable(const store::Home& home, const std::string& workspace,
                         const task::Contract& contract);

struct Copied {
  std::string cwd;  // in the copy
  std::vector<std::string> warnings;
};

// After a failure nothing is left of the stage.
Result<Copied> make_copy(const store::Home& home, const StageFolder& stage,
                         const task::Contract& contract);

}  // namespace palms::guard
