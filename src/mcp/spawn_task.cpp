#include "mcp/tools.hpp"

#include <utility>

#include "client/project/project.hpp"
#include "client/start/restart.hpp"
#include "client/start/run.hpp"
#include "mcp/call.hpp"
#include "mcp/replies.hpp"

namespace palms::mcp {
namespace {

constexpr Parameter spawn_parameters[] = {
    {"wait_ms", task::FieldType::Duration,
     "omit to wait for the end; 0 returns at once. Never ends the run"},
    {"task", task::FieldType::Name, "start this task of palms.toml, and those it needs"},
    {"rerun", task::FieldType::Name, "run this run's contract again, replacing it"},
};

bool has_nothing_to_wait_for(const task::Contract& contract) {
  return contract.exit_criteria.until_stopped && !contract.ready.any() &&
         contract.exit_criteria.stop_pattern.empty() && contract.notify.pattern.empty();
}

Result<Json> spawn_task(Call& call, const Arguments& arguments) {
  const auto spawn = read_spawn(arguments);
  if (!spawn) return fail(spawn.error());
  auto options = call.wait_options(spawn->wait);
  options.until = spawn->until;
  if (!spawn->contract.output_policy.stream_to_agent) options.on_progress = nullptr;
  auto reply = spawn->perform(call.session(), options);
  if (!reply) return fail(reply.error());
  call.told = std::move(*reply);
  if (spawn->task.empty()) return record_body(call.told);
  const auto shortfall = client::shortfall_of(call.told);
  auto body = runs_body(call.told, task::Detail::Event, reply_budget,
                        "not all records fit: list_tasks has the others");
  if (!shortfall.empty()) body["summary"] = shortfall;
  return body;
}

}  // namespace

Result<client::Reply> Spawn::perform(client::Session& session, client::WaitOptions options) const {
  if (!task.empty()) return client::up(session, {task}, std::move(options));
  if (!rerun.empty()) return client::restart(session, rerun, given, std::move(options));
  return client::run(session, contract, options);
}

Result<Spawn> read_spawn(const Arguments& arguments) {
  Spawn named{.wait = arguments.duration("wait_ms"),
              .task = arguments.text("task"),
              .rerun = arguments.text("rerun"),
              .given = arguments.contract()};
  if (!named.task.empty() && (!named.rerun.empty() || !named.given.empty()))
    return fail(Errc::BadInput,
                "task takes its contract from the project's file; give only wait_ms beside it");
  if (!named.task.empty() || !named.rerun.empty()) return named;
  auto contract = task::parse_contract(arguments.contract());
  if (!contract) return fail(contract.error());
  Spawn spawn{.contract = std::move(*contract), .wait = arguments.duration("wait_ms")};
  if (spawn.contract.ready.any()) spawn.until = client::WaitOptions::Until::Ready;
  if (!spawn.wait && has_nothing_to_wait_for(spawn.contract))
    spawn.until = client::WaitOptions::Until::Ready;
  return spawn;
}

const Tool spawn_task_tool{
    .name = "spawn_task",
    .description =
        "Run a command (build, test, server, watcher) and wait for its one completion event: "
        "status, exit code, summary and the lines that explain a failure. One call is enough: do "
        "not sleep, poll or check after SUCCESS. Give command or script.",
    .parameters = spawn_parameters,
    .run = spawn_task,
    .starts_run = true,
};

}  // namespace palms::mcp
