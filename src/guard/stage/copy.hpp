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

// Errc::BadInput for what Copier::begin would refuse now. It writes nothing.
Result<> check_stageable(const store::Home& home, const std::string& workspace,
                         const task::Contract& contract);

struct CopyPlan {
  StageOrigin origin;
  std::string cwd;  // from the workspace; empty for the workspace itself
  std::vector<std::string> unreadable;
  std::vector<std::string> warnings;
};

// Copies a batch at a time, so that its owner can attend to other things between them.
class Copier {
 public:
  static Result<Copier> begin(const store::Home& home, StageFolder stage,
                              const task::Contract& contract);

  // Whether the copy is now complete. After a failure nothing is left of the stage.
  Result<bool> advance();

  const StageFolder& stage() const { return stage_; }
  std::string cwd() const;  // in the copy
  std::vector<std::string> warnings() const;

 private:
  Copier(StageFolder stage, CopyPlan plan);
  Result<bool> copy_batch();

  StageFolder stage_;
  CopyPlan plan_;
  std::string next_;  // the entries that sort before it are done
};

}  // namespace palms::guard
