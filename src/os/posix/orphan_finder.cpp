// The child, its process session and their descendants. What has left both cannot be found.
#include "os/orphan_finder.hpp"

#include <set>
#include <utility>

namespace palms::os {

OrphanFinder::OrphanFinder(ProcessId child, std::string mark)
    : child_(child), mark_(std::move(mark)) {}

std::vector<Process> OrphanFinder::members(const std::function<bool(ProcessId)>& known) const {
  const auto processes = all_processes();
  const bool leader_lives = is_running(child_);
  std::vector<Process> found;
  std::vector<std::int64_t> roots;
  std::set<std::int64_t> claimed;
  for (const auto& process : processes) {
    // Without its leader, a session's number may have passed to strangers. The mark tells.
    const bool in_session =
        process.session == child_.pid && (leader_lives || has_variable(process.id.pid, mark_));
    if (in_session || process.id == child_ || known(process.id)) claimed.insert(process.id.pid);
  }
  for (const auto& process : processes) {
    if (!claimed.contains(process.id.pid) || claimed.contains(process.parent)) continue;
    found.push_back(process);
    roots.push_back(process.id.pid);
  }
  for (auto& process : descendants_of(roots, processes)) found.push_back(std::move(process));
  return found;
}

}  // namespace palms::os
