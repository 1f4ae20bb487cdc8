#include "guard/daemon/server.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/json.hpp"
#include "guard/coverage.hpp"
#include "os/process.hpp"
#include "os/system.hpp"
#include "store/config.hpp"
#include "store/index/run_index.hpp"

namespace palms::guard::daemon {
namespace {

constexpr std::size_t most_warm_workspaces = 8;
// By then the callers that started this daemon have told it of their own runs.
constexpr Millis adoption_delay{100};
constexpr Millis shortest_idleness{1000};

}  // namespace

Server::Server(os::Loop& loop, store::Home home, Copies& copies)
    : loop_(loop),
      home_(std::move(home)),
      started_(os::wall_now()),
      database_(main_database(home_)),
      surroundings_{
          loop, home_, copies, [this](const Finished& finished) { finish(finished); },
          [this] { retired_.remove_if([](const Workspace& old) { return old.stopped(); }); }},
      adoption_(loop),
      idleness_(loop),
      idle_limit_(std::max(store::load_config(home_).value_or(store::Config()).daemon_idle,
                           shortest_idleness)) {
  adoption_.start(adoption_delay, [this] { adopt_runs(); });
  await_idleness();
}

void Server::add_peer(os::File socket) {
  const auto place =
      peers_.insert(std::make_shared<protocol::Channel>(loop_, std::move(socket))).first;
  (*place)->listen([this, place](const Json& message) { on_message(*place, message); },
                   [this, place] { peers_.erase(place); });
}

void Server::on_message(const Peer& peer, const Json& message) {
  const auto op = text_of(message, "op");
  const auto run_id = text_of(message, "run_id");
  if (op == "watch" && store::is_run_id(run_id)) watch(run_id, text_of(message, "workspace"));
  if (op == "catch_up") catch_up(peer, run_id);
  if (op == "status") peer->send(status());
  if (op == "stop") done_ = true;
}

void Server::watch(const std::string& run_id, const std::string& root) {
  if (runs_.contains(run_id)) return;
  const store::RunFolder folder(home_, run_id);
  // Its message may have waited through a suspension.
  if (resumed_ && changes_expected_since(folder).value_or(FileTime()) < *resumed_)
    note_gap(folder, absence_warning);
  auto& workspace = workspace_at(root);
  runs_[run_id] = {&workspace,
                   std::make_unique<RunEnd>(loop_, store::Run{home_, {.run_id = run_id}},
                                            [this, run_id] { end(run_id); })};
  workspace.start_run(run_id);
  retire_workspaces();
}

void Server::catch_up(const Peer& peer, const std::string& run_id) {
  const auto run = runs_.find(run_id);
  if (run == runs_.end()) return peer->send({{"op", "unknown"}, {"run_id", run_id}});
  run->second.waiters.push_back(peer);
  end(run_id);
  if (runs_.contains(run_id)) peer->send({{"op", "working"}, {"run_id", run_id}});
}

void Server::end(const std::string& run_id) {
  const auto run = runs_.find(run_id);
  if (run == runs_.end() || !std::exchange(run->second.end, nullptr)) return;
  if (auto changes = run->second.workspace->end_run(run_id)) finish({run_id, std::move(*changes)});
}

void Server::finish(const Finished& finished) {
  const auto run = runs_.extract(finished.run_id);
  if (!run) return;
  const auto store = [&] { (void)store_changes({home_, finished.run_id}, finished.changes); };
  // That nothing changed is what a reader assumes meanwhile, so the caller need not wait for it.
  if (finished.changes.count > 0) store();
  for (const auto& waiter : run.mapped().waiters) {
    if (const auto peer = waiter.lock()) {
      peer->send({{"op", "caught_up"},
                  {"run_id", finished.run_id},
                  {"changes", changes_to_json(finished.changes)}});
    }
  }
  if (finished.changes.count == 0) store();
  await_idleness();
}

// The database stays open from here on, which spares each caller the recovery of its log.
void Server::adopt_runs() {
  std::vector<store::RunRow> rows;
  (void)database_.read([&](store::Sqlite& database) { rows = store::live_runs(database, ""); });
  for (const auto& row : rows) {
    const store::RunFolder folder(home_, row.run_id);
    const auto since = changes_expected_since(folder);
    if (runs_.contains(row.run_id) || !since || *since > started_ || !folder.is_live()) continue;
    note_gap(folder, absence_warning);
    watch(row.run_id, row.workspace);
  }
}

Workspace& Server::workspace_at(const std::string& root) {
  const auto known = std::ranges::find(workspaces_, root, &Workspace::root);
  if (known == workspaces_.end() || known->is_spent())
    return workspaces_.emplace_front(surroundings_, root);
  workspaces_.splice(workspaces_.begin(), workspaces_, known);
  return *known;
}

// Those without a run that were used longest ago, or whose root has a newer one.
void Server::retire_workspaces() {
  std::set<std::string_view> roots;
  for (auto next = workspaces_.begin(); next != workspaces_.end();) {
    const auto workspace = next++;
    const bool wanted =
        roots.insert(workspace->root()).second && roots.size() <= most_warm_workspaces;
    if (wanted || runs_in(*workspace) > 0) continue;
    workspace->abandon();
    retired_.splice(retired_.end(), workspaces_, workspace);
  }
}

std::size_t Server::runs_in(const Workspace& workspace) const {
  return static_cast<std::size_t>(
      std::ranges::count(runs_, &workspace, [](const auto& run) { return run.second.workspace; }));
}

void Server::await_idleness() {
  if (runs_.empty()) idleness_.start(idle_limit_, [this] { done_ = done_ || runs_.empty(); });
}

Json Server::status() {
  auto listed = Json::array();
  for (auto& workspace : workspaces_) {
    const auto status = workspace.status();
    listed.push_back({{"path", workspace.root()},
                      {"ready", status.stage == Tracker::Stage::Ready},
                      {"files", status.files},
                      {"folders", status.folders},
                      {"runs", runs_in(workspace)}});
  }
  return {{"op", "status"},
          {"pid", os::own_process().id.pid},
          {"started", iso_time(started_)},
          {"workspaces", std::move(listed)}};
}

void Server::resume() {
  resumed_ = os::wall_now();
  for (const auto& [run_id, run] : runs_) note_gap({home_, run_id}, absence_warning);
}

void Server::leave() {
  for (const auto& [run_id, run] : runs_) note_gap({home_, run_id}, absence_warning);
  for (auto& workspace : workspaces_) workspace.abandon();
}

}  // namespace palms::guard::daemon
