#include "runner/local/lost_tree.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "os/system.hpp"

namespace palms::runner {
namespace {

constexpr Millis longest_forced_wait{5000};
constexpr std::size_t most_listed_survivors = 20;

}  // namespace

LostTree::LostTree(const store::Home& home, const store::RunFolder& folder,
                   std::vector<std::string> shared_helpers)
    : child_(folder.child()),
      contract_(folder.manifest().value_or(store::Manifest()).contract),
      classifier_(home, std::move(shared_helpers), store::secrets_of({})) {
  if (child_) orphans_.emplace(*child_, fmt::format("{}={}", run_id_variable, folder.run_id()));
}

ClassifiedProcesses LostTree::classify() {
  if (!child_) return {};
  const auto members =
      orphans_->members([&](os::ProcessId id) { return classifier_.was_signalled(id); });
  return classifier_.take(members, *child_);
}

std::vector<task::Leftover> LostTree::survivors() {
  auto found = classify();
  std::vector<task::Leftover> listed;
  for (const auto& process : found.own) {
    if (listed.size() < most_listed_survivors)
      listed.push_back(classifier_.describe(process, false));
  }
  return listed;
}

// These are not this process's children, so no event tells of their end.
bool LostTree::end() {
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
