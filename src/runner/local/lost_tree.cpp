#include "runner/local/lost_tree.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "os/system.hpp"

namespace palms::store {
namespace {

constexpr Millis longest_forced_wait{5000};
constexpr std::size_t most_listed_survivors = 20;

// Only when it is from this boot and this set of pids.
std::optional<os::ProcessId> stored_child(const RunFolder& folder) {
  const auto birth = folder.events().birth;
  if (!birth || birth->realm != os::process_realm() || birth->child.pid <= 1) return std::nullopt;
  return birth->child;
}

}  // namespace

std::optional<os::ProcessId> living_child(const RunFolder& folder) {
  const auto child = stored_child(folder);
  return child && os::is_running(*child) ? child : std::nullopt;
}

LostTree::LostTree(const Home& home, const RunFolder& folder,
                   std::vector<std::string> shared_helpers)
    : child_(stored_child(folder)),
      contract_(folder.manifest().value_or(Manifest()).contract),
      taker_(home, std::move(shared_helpers), secrets_of({})) {
  if (child_) remains_.emplace(*child_, fmt::format("{}={}", run_id_variable, folder.run_id()));
}

Census LostTree::census() {
  if (!child_) return {};
  const auto members =
      remains_->members([&](os::ProcessId id) { return taker_.was_signalled(id); });
  return taker_.take(members, *child_);
}

std::vector<task::Leftover> LostTree::survivors() {
  auto found = census();
  std::vector<task::Leftover> listed;
  for (const auto& process : found.own) {
    if (listed.size() < most_listed_survivors) listed.push_back(taker_.describe(process, false));
  }
  return listed;
}

// These are not this process's children, so no event tells of their end.
bool LostTree::end() {
  const auto force_at = os::awake_now() + contract_.exit_criteria.stop_grace;
  bool first = true;
  for (Millis pause{1};; pause = std::min(pause * 2, Millis(50))) {
    const auto own = census().own;
    if (own.empty()) return true;
    const auto now = os::awake_now();
    if (now > force_at + longest_forced_wait) return false;
    std::vector<os::ProcessId> ids;
    for (const auto& process : own) {
      taker_.mark_signalled(ids.emplace_back(process.id));
      if (!first && now >= force_at) os::send_signal(process.id, "SIGKILL");
    }
    if (first) os::ask_to_end(ids, contract_.stop_signal);
    first = false;
    os::pause_for(pause);
  }
}

}  // namespace palms::store
