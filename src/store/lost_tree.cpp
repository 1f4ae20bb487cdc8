#include "store/lost_tree.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "os/system.hpp"

namespace palms::store {
namespace {

constexpr Millis longest_forced_wait{5000};
constexpr std::size_t most_listed_survivors = 20;

}  // namespace

LostTree::LostTree(const Home& home, const RunFolder& folder,
                   std::vector<std::string> shared_helpers)
    : run_id_(folder.run_id()),
      birth_(folder.events().birth),
      contract_(folder.manifest().value_or(Manifest()).contract),
      taker_(home, std::move(shared_helpers), secrets_of({})) {
  if (birth_ && (birth_->realm != os::process_realm() || birth_->child.pid <= 1)) birth_.reset();
  if (birth_) remains_.emplace(birth_->child, fmt::format("{}={}", run_id_variable, run_id_));
}

bool LostTree::child_lives() const {
  return birth_ && os::is_running(birth_->child);
}

Census LostTree::census() {
  if (!birth_) return {};
  const auto members =
      remains_->members([&](os::ProcessId id) { return taker_.was_signalled(id); });
  return taker_.take(members, birth_->child);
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
