#include "runner/local/remaining_tree.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "os/system.hpp"

namespace palms::runner {
namespace {

constexpr Millis longest_forced_wait{5000};
constexpr std::size_t most_listed_survivors = 20;

}  // namespace

RemainingTree::RemainingTree(const store::Home& home, const store::RunFolder& folder,
                             std::vector<std::string> shared_helpers)
    : child_(folder.child()),
      kept_(store::read_kept_processes(folder.path())),
      contract_(folder.manifest().value_or(store::Manifest()).contract),
      classifier_(home, std::move(shared_helpers), store::secrets_of({})) {
  if (child_) orphans_.emplace(*child_, fmt::format("{}={}", run_id_variable, folder.run_id()));
}

ClassifiedProcesses RemainingTree::classify() {
  if (!child_) return {};
  std::set<os::ProcessId> kept;
  if (kept_) kept.insert(kept_->processes.begin(), kept_->processes.end());
  if (kept_ && os::is_running(kept_->keeper)) {
    for (const auto& process : os::descendants_of({kept_->keeper.pid}, os::all_processes()))
      kept.insert(process.id);
  }
  const auto members = orphans_->members(
      [&](os::ProcessId id) { return kept.contains(id) || classifier_.was_signalled(id); });
  return classifier_.take(members, *child_);
}

std::vector<task::Leftover> RemainingTree::survivors() {
  auto found = classify();
  std::vector<task::Leftover> listed;
  for (const auto& process : found.own) {
    if (listed.size() < most_listed_survivors)
      listed.push_back(classifier_.describe(process, false));
  }
  return listed;
}

// These are not this process's children, so no event tells of their end.
bool RemainingTree::end() {
  const auto force_at = os::awake_now() + contract_.exit_criteria.stop_grace;
  bool first = true;
  for (Millis pause{1};; pause = std::min(pause * 2, Millis(50))) {
    const auto own = classify().own;
    if (own.empty()) return true;
    const auto now = os::awake_now();
    if (now > force_at + longest_forced_wait) return false;
    std::vector<os::ProcessId> ids;
    for (const auto& process : own) {
      classifier_.mark_signalled(ids.emplace_back(process.id));
      if (!first && now >= force_at) os::send_signal(process.id, "SIGKILL");
    }
    if (first) os::ask_to_end(ids, contract_.stop_signal);
    first = false;
    os::pause_for(pause);
  }
}

}  // namespace palms::runner
