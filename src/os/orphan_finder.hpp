// What still runs of a command whose parent is gone. It never holds a stranger.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "os/process.hpp"

namespace palms::os {

class OrphanFinder {
 public:
  // `child` is what ProcessTree::start returned, and `mark` a "NAME=value" of its environment.
  OrphanFinder(ProcessId child, std::string mark);

  // Each parent before its children. Those that are `known` count wherever they have gone.
  std::vector<Process> members(const std::function<bool(ProcessId)>& known) const;

 private:
  ProcessId child_;
  std::string mark_;
  std::shared_ptr<void> container_;  // where the system keeps a tree in one
};

}  // namespace palms::os
