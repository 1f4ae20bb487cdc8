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
// The caller of a shorter run reports its end, which spares the keeper a connection.
constexpr Millis shortest_connected_run{4};
constexpr Millis shortest_idleness{1000};

}  // namespace

Server::Server(os::Loop& loop, store::Home home)
    : loop_(loop),
      home_(std::move(home)),
      started_(os::wall_now()),
      database_(main_database(home_)),
      context_{loop, home_, [this](const Finished& finished) { finish(finished); },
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
  (*place)->listen(
      [this, place](const Json& message) { on_request(*place, request_from(message)); },
      [this, place] { peers_.erase(place); });
}

void Server::on_request(const Peer& peer, const Request& request) {
  using enum Request::Kind;
  switch (request.kind) {
    case Watch: return watch(request.run_id, request.workspace);
    case CatchUp: return catch_up(peer, request.run_id);
    case Status: return peer->send(to_json(Reply{.kind = Reply::Kind::Status, .status = status()}));
    case Stop: done_ = true; return;
    case DropBaselines: return retire_workspaces(0);
    case Unknown: return peer->send(to_json(Reply{Reply::Kind::UnknownRequest}));
  }
}

void Server::watch(const std::string& run_id, const std::string& root) {
  if (!store::is_run_id(run_id) || runs_.contains(run_id)) return;
  const store::RunFolder folder(home_, run_id);
  // Its message may have waited through a suspension.
  if (resumed_ && changes_expected_since(folder).value_or(FileTime()) < *resumed_)
    note_gap(folder, absence_warning);
  auto& workspace = workspace_at(root);
  auto& run = runs_[run_id] = {&workspace, std::make_unique<RunEnd>(loop_)};
  await_end(run_id, *run.end);
  workspace.start_run(run_id);
  retire_workspaces(most_warm_workspaces);
}

void Server::await_end(const std::string& run_id, RunEnd& run_end) {
  // By way of the timer, since a link must outlive its own callback.
  const auto check = [this, run_id, &run_end] {
    if (run_end.link->over()) run_end.timer.start(Millis(0), [this, run_id] { end(run_id); });
  };
  run_end.timer.start(shortest_connected_run, [this, run_id, &run_end, check] {
    run_end.link.emplace(loop_, store::Run{home_, {.run_id = run_id}}).on_change = check;
    check();
  });
}

void Server::catch_up(const Peer& peer, const std::string& run_id) {
  const auto run = runs_.find(run_id);
  if (run == runs_.end()) return peer->send(to_json(Reply{Reply::Kind::UnknownRun, run_id}));
  run->second.waiters.push_back(peer);
  end(run_id);
  if (runs_.contains(run_id)) peer->send(to_json(Reply{Reply::Kind::Working, run_id}));
}

void Server::end(const std::string& run_id) {
  const auto run = runs_.find(run_id);
  if (run == runs_.end() || !std::exchange(run->second.end, nullptr)) return;
  if (auto changes = run->second.workspace->end_run(run_id)) finish({run_id, std::move(*changes)});
}

void Server::finish(const Finished& finished) {
  const auto run = runs_.extract(finished.run_id);
  if (!run) return;
  const auto save = [&] { (void)store_changes({home_, finished.run_id}, finished.changes); };
  // That nothing changed is what a reader assumes meanwhile, so the caller need not wait for it.
  if (finished.changes.count > 0) save();
  for (const auto& waiter : run.mapped().waiters) {
    if (const auto peer = waiter.lock())
      peer->send(to_json(Reply{Reply::Kind::CaughtUp, finished.run_id, finished.changes}));
  }
  if (finished.changes.count == 0) save();
  if (store::RunFolder(home_, finished.run_id).has_processes())
    kept_.emplace(finished.run_id, run.mapped().workspace)
        .first->second->keep_watching(finished.run_id);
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
  if (known == workspaces_.end() || known->is_outdated())
    return workspaces_.emplace_front(context_, root);
  workspaces_.splice(workspaces_.begin(), workspaces_, known);
  return *known;
}

// Those without a run that were used longest ago, or whose root has a newer one.
void Server::retire_workspaces(std::size_t most_kept) {
  std::set<std::string_view> roots;
  for (auto next = workspaces_.begin(); next != workspaces_.end();) {
    const auto workspace = next++;
    const bool wanted = roots.insert(workspace->root()).second && roots.size() <= most_kept;
    if (!wanted) forget_finished_runs();
    if (wanted || runs_in(*workspace) > 0) continue;
    workspace->abandon();
    retired_.splice(retired_.end(), workspaces_, workspace);
  }
}

std::size_t Server::runs_in(const Workspace& workspace) const {
  return static_cast<std::size_t>(
      std::ranges::count(runs_, &workspace, [](const auto& run) { return run.second.workspace; }) +
      std::ranges::count(kept_, &workspace, [](const auto& run) { return run.second; }));
}

void Server::forget_finished_runs() {
  std::erase_if(
      kept_, [&](const auto& run) { return !store::RunFolder(home_, run.first).has_processes(); });
}

void Server::await_idleness() {
  if (!runs_.empty()) return;
  idleness_.start(idle_limit_, [this] {
    forget_finished_runs();
    done_ = done_ || (runs_.empty() && kept_.empty());
    await_idleness();
  });
}

Status Server::status() {
  forget_finished_runs();
  Status own{os::own_process().id.pid, iso_time(started_)};
  for (auto& workspace : workspaces_) {
    const auto status = workspace.status();
    own.workspaces.push_back({workspace.root(), status.stage == Tracker::Stage::Ready, status.files,
                              status.folders, runs_in(workspace)});
  }
  return own;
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
