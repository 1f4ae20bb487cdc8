#include "os/orphan_finder.hpp"

#include <utility>

#include "os/windows/job.hpp"
#include "os/windows/process_handle.hpp"

namespace palms::os {

// The command holds a handle to its own job, which keeps the name after the keeper has gone.
OrphanFinder::OrphanFinder(ProcessId child, std::string mark)
    : child_(child), mark_(std::move(mark)) {
  if (auto job = open_job(tree_job_name(child)))
    container_ = std::shared_ptr<void>(job.release(), CloseHandle);
}

// The job knows its members wherever they go.
std::vector<Process> OrphanFinder::members(const std::function<bool(ProcessId)>& /*known*/) const {
  OpenProcesses found;
  if (container_) add_members(container_.get(), found);
  if (auto child = open_process(child_)) found.try_emplace(child_, std::move(child));
  return as_tree(found);
}

}  // namespace palms::os
