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
}

bool LostTree::child_lives() const {
  return birth_ && os::is_running(birth_->child);
}

Census LostTree::census() {
  if (!birth_) return {};
  const auto processes = os::all_processes();
  const bool leader_lives = child_lives();
  const auto mark = fmt::format("{}={}", run_id_variable, run_id_);
  std::vector<os::Process> members;
  std::vector<std::int64_t> roots;
  std::set<std::int64_t> claimed;
  for (const auto& process : processes) {
    // Without its leader, a session's number may have passed to strangers. The mark tells.
    const bool in_session = process.session == birth_->child.pid &&
                            (leader_lives || os::has_variable(process.id.pid, mark));
    if (in_session || process.id == birth_->child || taker_.was_signalled(process.id))
      claimed.insert(process.id.pid);
  }
  for (const auto& process : processes) {
    if (!claimed.contains(process.id.pid) || claimed.contains(process.parent)) continue;
    members.push_back(process);
    roots.push_back(process.id.pid);
  }
  for (auto& process : os::descendants_of(roots, processes)) members.push_back(std::move(process));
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
    for (const auto& process : own) {
      taker_.mark_signalled(process.id);
      if (first) {
        os::send_signal(process.id, contract_.stop_signal);
        os::send_signal(process.id, "SIGCONT");
      } else if (now >= force_at) {
        os::send_signal(process.id, "SIGKILL");
      }
    }
    first = false;
    os::pause_for(pause);
  }
}

}  // namespace palms::store
