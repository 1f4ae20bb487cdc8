#include "client/query/overview.hpp"

#include <algorithm>
#include <string_view>
#include <tuple>
#include <utility>

#include "base/text.hpp"
#include "client/query/recent.hpp"
#include "client/query/usual.hpp"
#include "os/system.hpp"
#include "store/index/state.hpp"

namespace palms::client {
namespace {

constexpr std::int64_t most_ended_snapshots = 50;
constexpr std::uint64_t latest_output_bytes = 4096;
constexpr std::size_t most_latest_line_bytes = 400;
// CPU time comes in ticks of 10 ms, so a shorter span gives only noise.
constexpr Millis shortest_cpu_span{500};

std::tuple<int, Millis, std::string_view> place_of(const RunSnapshot& snapshot) {
  const auto started = snapshot.record.started_at.time_since_epoch();
  if (snapshot.record.status == task::Status::Queued) return {1, started, snapshot.record.run_id};
  if (snapshot.stoppable()) return {0, -started, snapshot.record.run_id};
  return {2, -started - snapshot.record.duration, snapshot.record.run_id};
}

}  // namespace

// The system's processes, listed at most once for all the runs of one look.
class Overview::Processes {
 public:
  // Empty when the command does not run.
  std::vector<os::Process> tree_of(const store::ProcessStart& start, bool has_keeper) {
    const auto command = os::find_process(start.child.pid);
    if (start.realm != os::pid_scope() || !command || command->id != start.child) return {};
    if (all_.empty()) all_ = os::all_processes();
    // Orphans fall to the keeper, so from there the tree has those too.
    auto tree = os::descendants_of({has_keeper ? command->parent : command->id.pid}, all_);
    if (std::ranges::find(tree, command->id, &os::Process::id) == tree.end())
      tree.push_back(*command);
    return tree;
  }

 private:
  std::vector<os::Process> all_;
};

Result<std::vector<RunSnapshot>> Overview::look() {
  const auto state = session_.state();
  if (!state) return fail(state.error());
  std::vector<store::RunRow> rows;
  PALMS_TRY((*state)->read([&](store::Sqlite& database) {
    rows = store::live_and_recent_runs(database, most_ended_snapshots);
  }));
  auto before = std::exchange(known_, {});
  Processes processes;
  std::vector<RunSnapshot> snapshots;
  for (const auto& row : rows) {
    auto& known = known_[row.run_id] = std::move(before[row.run_id]);
    if (known.snapshot.stoppable()) update(known, {(*state)->home(), row.run_id}, processes);
    const auto& record = known.snapshot.record;
    if (!record.run_id.empty() && !store::is_hidden(row, record))
      snapshots.push_back(known.snapshot);
  }
  std::ranges::sort(snapshots, {}, place_of);
  const auto live = std::ranges::count_if(snapshots, &RunSnapshot::stoppable);
  snapshots.resize(std::min<std::size_t>(snapshots.size(), live + most_ended_snapshots));
  return snapshots;
}

void Overview::update(Known& known, const store::RunFolder& folder, Processes& processes) {
  auto& snapshot = known.snapshot;
  auto probe = folder.look();
  if (probe.as == store::RunProbe::As::Void) {
    known = {};
    return;
  }
  snapshot.record = probe.outcome ? std::move(*probe.outcome) : folder.live_record();
  snapshot.record.output.clear();
  const auto load_before = std::exchange(snapshot.load, std::nullopt);
  if (snapshot.record.status == task::Status::Queued) return;
  snapshot.latest_line =
      clip(recent_output(folder, latest_output_bytes).latest_line(), most_latest_line_bytes);
  const bool live = !snapshot.record.ended();
  if (!live) {
    snapshot.usual.reset();
  } else if (!std::exchange(known.usual_sought, true)) {
    snapshot.usual = usual_time(session_, folder.run_id());
  }
  if (!live && snapshot.record.status != task::Status::Lost) return;

  const auto start = folder.events().start;
  const auto tree = start ? processes.tree_of(*start, live) : std::vector<os::Process>();
  if (tree.empty()) return;
  Load load{.cpu_percent = load_before.value_or(Load()).cpu_percent};
  Millis cpu{};
  for (const auto& process : tree) {
    cpu += process.cpu;
    load.memory_bytes += process.memory_bytes;
  }
  const auto age = os::wall_now() - start->at;
  if (const auto span = age - known.sampled_at; span >= shortest_cpu_span) {
    // An orphan that ends takes its time out of the sum.
    load.cpu_percent = std::max(cpu - std::exchange(known.cpu, cpu), Millis(0)) * 100 / span;
    known.sampled_at = age;
  }
  snapshot.load = load;
}

}  // namespace palms::client
