#include "client/start/nesting.hpp"

#include <algorithm>
#include <ranges>
#include <string>
#include <vector>

#include "os/system.hpp"
#include "runner/local/remaining_tree.hpp"

namespace palms::client {
namespace {

constexpr std::size_t deepest_nesting = 64;

// The nearest first.
std::vector<store::Manifest> live_runs_around(const store::Home& home, std::string run_id) {
  std::vector<store::Manifest> around;
  while (store::is_run_id(run_id) && around.size() < deepest_nesting) {
    const store::RunFolder folder(home, run_id);
    auto manifest = folder.is_live() ? folder.manifest() : std::nullopt;
    if (!manifest) break;
    run_id = around.emplace_back(std::move(*manifest)).parent;
  }
  return around;
}

}  // namespace

bool encloses_this_process(const store::RunFolder& run) {
  const auto child = run.living_child();
  if (!child) return false;
  const auto self = os::own_process();
  if (self.id == *child || self.session == child->pid) return true;
  const auto ancestors = os::ancestors_of(self);
  return std::ranges::find(ancestors, *child, &os::Process::id) != ancestors.end();
}

void nest_in_enclosing_run(protocol::Launch& launch, const store::Home& home) {
  const auto outer_id = os::variable(std::string(runner::run_id_variable).c_str());
  if (!store::is_run_id(outer_id)) return;
  const store::RunFolder outer(home, outer_id);
  // The variable alone proves little: a tmux server that a run has started passes it on for days.
  if (outer.child() ? !encloses_this_process(outer) : !outer.is_live()) return;
  auto& manifest = launch.manifest;
  manifest.parent = outer_id;
  // Where the outer keeper could not find it, it ends with this process, which that keeper ends.
  if (launch.home.state != home.state || !outer.add_nested_run(manifest.run_id))
    launch.contract.lifetime = task::Lifetime::Caller;
  if (manifest.queue.empty()) return;
  const auto around = live_runs_around(home, outer_id);
  for (const auto& run : around | std::views::reverse) {
    if (run.queue == manifest.queue) manifest.queue += " in " + run.run_id;
  }
}

}  // namespace palms::client
