#include "keeper/kill_scope.hpp"

#include <algorithm>
#include <set>

#include "store/roles.hpp"

namespace palms::keeper {

std::optional<task::ExpectedKill::Scope> scope_of(const protocol::request::ExpectKill& kill,
                                                  const protocol::Launch& launch,
                                                  const std::vector<os::Process>& tree) {
  using enum task::ExpectedKill::Scope;
  if (!kill.aim) return kill.any_end ? AnyEnd : KillEnd;
  const std::set<std::int64_t> aimed_at(kill.aim->pids.begin(), kill.aim->pids.end());
  bool hits = aimed_at.contains(launch.policy.proxy_pid);
  bool hits_command = false;
  // A kill of a test's worker may well make the tests fail, and that is still a failure. So only a
  // process with nothing but shells above it counts as the command.
  std::set<std::int64_t> workers_parents;
  std::set<std::int64_t> other_runs;
  for (const auto& process : tree) {
    if (process.name == store::keeper_role || other_runs.contains(process.parent)) {
      other_runs.insert(process.id.pid);
      continue;
    }
    const bool worker = workers_parents.contains(process.parent) || process.in_background;
    if (worker || !os::is_shell(process)) workers_parents.insert(process.id.pid);
    if (!aimed_at.contains(process.id.pid)) continue;
    hits = true;
    hits_command = hits_command || !worker;
  }
  // Otherwise the kill may never be reached, and the command may fail by itself meanwhile.
  const bool sure = kill.aim->immediate || launch.contract.exit_criteria.until_stopped;
  if (hits_command && sure) return AnyEnd;
  // No sign tells that kill from a failure. A server's wrapper, such as npm, hands the code on.
  const bool by_taskkill = std::ranges::count(kill.aim->signals, "TASKKILL") > 0;
  if (by_taskkill && (hits_command || (hits && launch.contract.exit_criteria.until_stopped)))
    return TaskkillEnd;
  if (hits) return KillEnd;
  return kill.aim->unknown ? std::optional(SignalEnd) : std::nullopt;
}

}  // namespace palms::keeper
