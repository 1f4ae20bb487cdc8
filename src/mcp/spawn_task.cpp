#include "mcp/tools.hpp"

#include <utility>

#include "client/start/run.hpp"
#include "mcp/call.hpp"
#include "mcp/replies.hpp"

namespace palms::mcp {
namespace {

constexpr Parameter spawn_parameters[] = {
    {"wait_ms", task::FieldType::Duration,
     "omit to wait for the end; 0 returns at once. Never ends the run"},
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
  auto reply = client::run(call.session(), spawn->contract, options);
  if (!reply) return fail(reply.error());
  call.told = std::move(*reply);
  return record_body(call.told);
}

}  // namespace

Result<Spawn> read_spawn(const Arguments& arguments) {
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
