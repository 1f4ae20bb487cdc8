#include "client/start/launch.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/json.hpp"
#include "base/text.hpp"
#include "client/control/stop.hpp"
#include "client/guard/daemon_watch.hpp"
#include "client/guard/guard_session.hpp"
#include "client/prune.hpp"
#include "client/query/present.hpp"
#include "client/remote/gateway_call.hpp"
#include "client/reply.hpp"
#include "client/start/keeper_start.hpp"
#include "client/start/nesting.hpp"
#include "client/start/reserve.hpp"
#include "guard/stage/copy.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/process_tree.hpp"
#include "os/shell.hpp"
#include "os/system.hpp"
#include "store/followers.hpp"
#include "store/index/run_index.hpp"
#include "store/index/state.hpp"
#include "store/ports.hpp"

namespace palms::client {
namespace {

protocol::Launch describe(Session& session, task::Contract contract, const LaunchOptions& options) {
  const bool here = contract.cwd.empty() || !contract.host.empty();
  if (contract.host.empty())
    contract.cwd = here ? session.folder() : os::join(session.folder(), contract.cwd);
  if (!here) contract.cwd = os::real_path(contract.cwd).value_or(contract.cwd);
  auto recorded = contract;
  if (!options.recorded_script.empty()) {
    recorded.command.clear();
    recorded.script = options.recorded_script;
  }
  auto [shown, masked_fields] =
      store::masked(std::move(recorded), store::secrets_of(contract, options.secrets));
  store::Manifest manifest{
      .run_id = options.run_id.empty() ? store::new_run_id() : options.run_id,
      .task_id = contract.task_id,
      .request_id = contract.request_id,
      .queue = contract.queue,
      .workspace = !options.workspace.empty() ? options.workspace
                   : here                     ? session.workspace()
                                              : workspace_of(contract.cwd),
      .caller = session.caller(),
      .created = std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now()),
      .from_prefix = options.policy.passthrough != protocol::Passthrough::None,
      .contract = std::move(shown),
      .masked_fields = std::move(masked_fields)};
  if (!here && manifest.workspace != session.workspace())
    manifest.started_from = session.workspace();
  manifest.hash = store::contract_hash(contract, manifest.run_id);
  return {.manifest = std::move(manifest),
          .contract = std::move(contract),
          .policy = options.policy,
          .secrets = options.secrets};
}

Error refusal(Session& session, const protocol::Launch& launch, const Reservation& reservation) {
  const auto& id = reservation.run.run_id;
  if (reservation.kind == Reservation::Kind::RequestDiffers) {
    return {Errc::Exists,
            fmt::format(
                "request_id \"{}\" was used for run {} with another contract; use a new request_id",
                one_line(launch.contract.request_id, 100), id)};
  }
  return {Errc::Exists,
          fmt::format("task_id \"{}\" is taken by the live run {}, which has another contract; set "
                      "replace to end that run first, choose another task_id, or call {}",
                      one_line(launch.contract.task_id, 100), id, call_to_wait(session, id))};
}

// A stop is delivered when the link is back, and nothing would then start the replacement.
Result<> refuse_to_replace_unreachable(Session& session, const std::string& run_id) {
  const auto run = find_run(session, run_id);
  if (!run) return {};
  const auto reached = reach_host(*run);
  if (reached) return {};
  return fail(Errc::Exists,
              fmt::format("nothing was stopped or started, since {}. If that host is gone for "
                          "good, use `palms stop --abandon {}`",
                          reached.error().message, run_id));
}

Result<> supersede(Session& session, const protocol::Launch& launch, const std::string& run_id) {
  PALMS_TRY(refuse_to_replace_unreachable(session, run_id));
  const auto stopped = stop(session, run_id,
                            {.reason = fmt::format("replaced by run {}", launch.manifest.run_id),
                             .status = task::Status::Superseded});
  if (!stopped && stopped.error().code == Errc::NotFound) return {};
  if (!stopped) return fail(Errc::Exists, stopped.error().message);
  if (stopped->runs.front().ended()) return {};
  return fail(Errc::Exists,
              fmt::format("run {} has not ended yet, so its replacement was not started", run_id));
}

Result<Run> find_prerequisite(Session& session, const std::string& id,
                              const std::string& workspace) {
  return find_run(session, id, workspace).or_else([&](const Error&) {
    return find_run(session, id);
  });
}

// A name is resolved once, here, so a later run of that name changes nothing.
Result<> resolve_after(Session& session, protocol::Launch& launch) {
  for (const auto& id : launch.contract.after) {
    const auto run = find_prerequisite(session, id, launch.manifest.workspace);
    if (!run && run.error().code == Errc::NotFound)
      return fail(Errc::BadInput, "after: " + run.error().message);
    PALMS_TRY(run);
    launch.manifest.after.push_back(run->row.run_id);
  }
  return {};
}

// A job that began before an edit would give the result for the old files. To end it, or to run it
// twice, could cost hours, so the caller chooses.
Result<> refuse_stale_join(Session& session, store::State& state, const protocol::Launch& launch) {
  const auto& contract = launch.contract;
  if (contract.task_id.empty() || contract.replace || contract.exit_criteria.until_stopped)
    return {};
  const auto run = find_run(session, contract.task_id, launch.manifest.workspace);
  if (!run || !run->folder().is_live() ||
      store::contract_hash(contract, run->row.run_id) != run->row.hash)
    return {};
  bool is_repeated = false;
  PALMS_TRY(state.read([&](store::Sqlite& database) {
    is_repeated = store::run_by_request(database, contract.request_id).has_value();
  }));
  const auto edits = is_repeated ? std::vector<std::string>() : edits_since_start(session, *run);
  if (edits.empty()) return {};
  const auto& id = run->row.run_id;
  const auto rerun = session.dialect() == Dialect::Mcp
                         ? fmt::format(R"(spawn_task {{"rerun":"{}"}})", id)
                         : "palms restart " + id;
  return fail(
      Errc::Exists,
      fmt::format(
          "task_id \"{}\" is the live run {}, which began before {} changed, so "
          "its result is for the old files; call {} to run it afresh, or {} for that result",
          one_line(contract.task_id, 100), id, one_line(edits.front(), 200), rerun,
          call_to_wait(session, id)));
}

// Only now, since a run that this one replaces has had the port until a moment ago.
Result<> give_port(protocol::Launch& launch) {
  const auto port = store::give_port(launch.home, launch.manifest);
  PALMS_TRY(port);
  launch.manifest.port = *port;
  return store::RunFolder(launch.home, launch.manifest.run_id).replace_manifest(launch.manifest);
}

Result<Launched> launch_recorded(Session& session, protocol::Launch launch,
                                 const LaunchOptions& options) {
  const auto state = session.state();
  if (!state) return fail(state.error());
  launch.home = (*state)->home();
  if (launch.contract.guard.mode == task::GuardMode::Stage) {
    PALMS_TRY(guard::check_stageable(launch.home, launch.manifest.workspace, launch.contract));
    PALMS_TRY(check_room_for_stage(session));
  }
  if (options.outdated.empty() && options.run_id.empty())
    PALMS_TRY(refuse_stale_join(session, **state, launch));
  PALMS_TRY(resolve_after(session, launch));
  if (options.waits_for_end) nest_in_enclosing_run(launch, launch.home);
  // The keeper starts up while the name is being reserved.
  const auto keeper = WaitingKeeper::start(session.loop(), launch, false);
  if (!keeper) return fail(keeper.error());
  Reservation reservation;
  for (std::string replaced;; replaced = reservation.run.run_id) {
    const auto& waiter = session.token();
    PALMS_TRY((*state)->write_lasting([&](store::Sqlite& database) {
      reservation = options.run_id.empty()
                        ? reserve(database, launch, waiter, replaced, options.outdated)
                        : reserve_id(database, launch.manifest, waiter);
    }));
    if (reservation.kind != Reservation::Kind::Replace) break;
    PALMS_TRY(check_prerequisites(session, launch.contract, launch.manifest.workspace));
    PALMS_TRY(supersede(session, launch, reservation.run.run_id));
  }
  Launched launched{.joined = reservation.kind == Reservation::Kind::Join};
  if (reservation.kind == Reservation::Kind::New) {
    if (!launch.contract.port.empty() && launch.contract.host.empty()) PALMS_TRY(give_port(launch));
    auto& warnings = launch.warnings;
    if (!(*state)->repair_note().empty()) warnings.push_back((*state)->repair_note());
    if (auto warning = ask_to_watch(session, launch)) warnings.push_back(std::move(*warning));
    if (options.before_handover) options.before_handover();
    auto link = (*keeper)->launch(launch, reservation.run);
    PALMS_TRY(link);
    launched.link = std::move(*link);
  } else if (launched.joined) {
    launched.link = std::make_unique<Link>(session.loop(), Run{launch.home, reservation.run});
    launched.link->send(request::Join{session.caller(), launch.contract.request_id});
  } else {
    return fail(refusal(session, launch, reservation));
  }
  store::poke_followers(launch.home, session.caller());
  prepare_to_acknowledge(session);
  return launched;
}

Result<Launched> launch_standalone(Session& session, protocol::Launch launch, const Error& cause) {
  for (const auto& place : os::temporary_places()) {
    launch.home.state = os::join(place, "palms-" + launch.manifest.run_id);
    if (os::make_folder(launch.home.state)) break;
  }
  nest_in_enclosing_run(launch, store::Home::locate());
  launch.warnings.push_back("ran standalone, so nothing was recorded: " + cause.message);
  const auto keeper = WaitingKeeper::start(session.loop(), launch, true);
  if (!keeper) return fail(keeper.error());
  auto link = (*keeper)->launch(launch, {.run_id = launch.manifest.run_id});
  PALMS_TRY(link);
  return Launched{.link = std::move(*link), .standalone = true};
}

std::string_view needs_shared_state(const task::Contract& contract, const LaunchOptions& options) {
  if (!contract.request_id.empty()) return "request_id";
  if (!contract.host.empty()) return "host";
  if (!contract.queue.empty()) return "queue";
  if (!contract.after.empty()) return "after";
  if (contract.replace) return "replace";
  if (!contract.port.empty()) return "port";
  if (contract.guard.mode == task::GuardMode::Stage) return "a stage";
  return options.waits_for_end ? "" : "starting a run without waiting for its end";
}

}  // namespace

Result<> check_prerequisites(Session& session, const task::Contract& contract,
                             const std::string& workspace) {
  for (const auto& id : contract.after) {
    const auto run = find_prerequisite(session, id, workspace);
    PALMS_TRY(run);
    const auto outcome = run->folder().look().outcome;
    if (!outcome || (outcome->status == task::Status::Success &&
                     (!outcome->until_stopped || run->folder().keeps_processes())))
      continue;
    return fail(Errc::Exists,
                fmt::format("it runs after {}, which has ended as {}, so the live run was left "
                            "alone; start that one first",
                            one_line(id, 100), name_of(outcome->status)));
  }
  return {};
}

Result<Launched> launch(Session& session, task::Contract contract, const LaunchOptions& options) {
  if (contract.host.empty()) PALMS_TRY(os::check_stop_signal(contract.stop_signal));
  if (contract.host.empty() && contract.login && !contract.command.empty())
    PALMS_TRY(os::check_login_arguments(contract.shell));
  const auto config = session.config();
  if (!config) return fail(config.error());
  auto described = describe(session, std::move(contract), options);
  described.shared_helpers = (*config)->shared_helpers;
  auto launched = launch_recorded(session, described, options);
  if (launched) return launched;
  const auto& cause = launched.error();
  if (cause.code == Errc::BadInput || cause.code == Errc::Exists || cause.code == Errc::NewerFormat)
    return launched;
  if (const auto need = needs_shared_state(described.contract, options); !need.empty()) {
    return fail(
        Errc::Unsupported,
        fmt::format("{} needs the state folder, which is unusable ({}); set PALMS_HOME to a "
                    "folder that you can write, or use a plain `palms run`",
                    need, cause.message));
  }
  return launch_standalone(session, std::move(described), cause);
}

}  // namespace palms::client
