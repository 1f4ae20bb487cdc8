#include "mcp/tasks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "client/control/stop.hpp"
#include "client/identity/task_delivery.hpp"
#include "client/query/inspect.hpp"
#include "client/start/run.hpp"
#include "mcp/call.hpp"
#include "mcp/replies.hpp"
#include "mcp/task_store.hpp"
#include "mcp/tools.hpp"
#include "os/system.hpp"

namespace palms::mcp {
namespace {

using Until = client::WaitOptions::Until;

constexpr const char* cancel_reason = "its MCP task was cancelled";
constexpr Millis poll_interval{1000};
constexpr std::size_t runs_searched_for_tasks = 200;

std::string_view task_status(const Task& task, const Peer& peer) {
  if (!task.end) return "working";
  if (task.end->cancelled) return "cancelled";
  // The extension keeps "failed" for errors of the protocol.
  return reports_failure(task.end->body) && !peer.stateless() ? "failed" : "completed";
}

Json describe_task(const Task& task, const Peer& peer) {
  Json json{{"taskId", task.id}, {"status", task_status(task, peer)}};
  if (task.end) {
    auto message = text_of(task.end->body, "summary");
    // Of a failed task, VS Code shows its model nothing else.
    const auto output = text_of(task.end->body, "output");
    if (task_status(task, peer) == "failed" && !output.empty()) message += "\n" + output;
    json["statusMessage"] = std::move(message);
  }
  json["createdAt"] = iso_time(task.created_at);
  json["lastUpdatedAt"] = iso_time(task.end ? task.end->at : task.created_at);
  json[peer.stateless() ? "ttlMs" : "ttl"] = nullptr;
  if (!task.end) {
    json[peer.stateless() ? "pollIntervalMs" : "pollInterval"] = poll_interval.count();
  }
  return json;
}

// The stop record says whether it was a cancel, so that every observer of the end agrees.
bool ended_by_cancel(const task::Record& run) {
  return run.stop && run.stop->reason == cancel_reason;
}

void conclude(Call& call, Task& task, client::Reply reply, bool cancelled) {
  reply.runs.at(0).attached = task.attached;
  reply.more = 0;
  if (!reply.runs.at(0).ended()) client::unmark_task_delivery(call.session(), task.run_id);
  auto body = record_body(reply);
  put_notices(body, reply, client::Reply(reply));
  end_task(call.session(), task,
           {cancelled, os::wall_now(), std::move(body), std::move(reply.receipts)});
}

// Ends the task if its call would have returned by now, or with `block` as soon as it would.
Result<> observe(Call& call, Task& task, bool block) {
  if (task.end) return {};
  client::WaitOptions options{.until = task.until_ready ? Until::Ready : Until::End,
                              .until_notice = true};
  if (task.deadline) options.timeout = std::max(*task.deadline - os::wall_now(), Millis(0));
  const bool late = options.timeout == Millis(0);
  if (!block) options.timeout = Millis(0);
  auto reply = client::wait(call.session(), {task.run_id}, options);
  if (!reply) return fail(reply.error());
  const auto& run = reply->runs.at(0);
  if (late || (block && !call.session().wait_ended()) || run.ended() || !reply->notices.empty() ||
      (task.until_ready && run.status == task::Status::Ready && !run.unreachable)) {
    const bool cancelled = ended_by_cancel(run);
    conclude(call, task, std::move(*reply), cancelled);
  }
  return {};
}

Json deliver(Call& call, const Task& task) {
  call.told.receipts = task.end->receipts;
  return tool_result(task.end->body, reports_failure(task.end->body));
}

Json get_task(Call& call, const Task& task) {
  const auto& peer = call.request().peer;
  auto json = describe_task(task, peer);
  if (peer.stateless() && task.end && !task.end->cancelled) {
    json["result"] = deliver(call, task);
    json["result"]["resultType"] = "complete";
  }
  return json;
}

RpcResult<Json> task_payload(Call& call, const Task& task) {
  if (!task.end) {
    return rpc_fail(RpcCode::Internal,
                    "the server is ending and the run goes on; ask the next one");
  }
  auto result = deliver(call, task);
  result["_meta"]["io.modelcontextprotocol/related-task"]["taskId"] = task.id;
  return result;
}

RpcResult<Json> cancel_task(Call& call, Task& task) {
  const bool was_working = !task.end;
  if (was_working) {
    auto reply = client::stop(call.session(), task.run_id,
                              {.reason = cancel_reason, .timeout = call.wait_time()});
    if (!reply) return rpc_fail(reply.error());
    const auto& run = reply->runs.at(0);
    const bool cancelled = ended_by_cancel(run) || !run.ended();
    conclude(call, task, std::move(*reply), cancelled);
  }
  // Whoever asked for a stop needs no notice of it.
  const bool stopped = was_working && task.end->cancelled;
  if (stopped) call.told.receipts = task.end->receipts;
  const auto& peer = call.request().peer;
  if (peer.stateless()) return Json::object();
  if (stopped) return describe_task(task, peer);
  return rpc_fail(RpcCode::InvalidParams,
                  fmt::format("task {} is {} already", task.id, task_status(task, peer)));
}

RpcResult<Json> list_known_tasks(Call& call) {
  if (!member(call.request().params, "cursor").is_null()) {
    return rpc_fail(RpcCode::InvalidParams, "unknown cursor: the list has only one page");
  }
  const auto listed = client::list(call.session(), {.limit = runs_searched_for_tasks});
  if (!listed) return rpc_fail(listed.error());
  Json result{{"tasks", Json::array()}};
  for (const auto& run : listed->runs) {
    for (auto& task : tasks_of_run(call.session(), run.run_id)) {
      if (!observe(call, task, false)) continue;  // its run was pruned just now
      result["tasks"].push_back(describe_task(task, call.request().peer));
    }
  }
  return result;
}

}  // namespace

bool demands_task(const Request& request) {
  return request.peer.revision == Revision::Nov2025 && member(request.params, "task").is_object();
}

Result<std::optional<Json>> start_task(Call& call, const Arguments& arguments) {
  const auto spawn = read_spawn(arguments);
  if (!spawn) return fail(spawn.error());
  const auto state = call.session().state();
  if (!demands_task(call.request()) && (spawn->wait == Millis(0) || !spawn->task.empty() || !state))
    return std::nullopt;
  if (!state) return fail(state.error());

  Task task{.created_at = os::wall_now(), .until_ready = spawn->until == Until::Ready};
  if (spawn->wait) task.deadline = task.created_at + *spawn->wait;
  const auto reply = spawn->perform(call.session(), {.timeout = Millis(0)});
  if (!reply) return fail(reply.error());
  const auto& record = reply->runs.back();
  task.run_id = record.run_id;
  task.attached = record.attached;
  if (!spawn->task.empty() || !spawn->rerun.empty()) task.until_ready = record.until_stopped;
  if (const auto created = create_task(call.session(), task); !created) {
    return fail(Errc::Internal,
                fmt::format("run {} has started, but its task could not be stored: {}. Do not "
                            "start it again: call wait_task with that id",
                            task.run_id, created.error().message));
  }
  client::mark_task_delivery(call.session(), task.run_id);

  const auto& peer = call.request().peer;
  auto json = describe_task(task, peer);
  if (!peer.stateless()) return std::optional(Json{{"task", std::move(json)}});
  json["resultType"] = "task";
  return std::optional(std::move(json));
}

RpcResult<Json> call_task_method(Call& call) {
  const auto& method = call.request().method;
  if (method == "tasks/list") return list_known_tasks(call);
  auto task = load_task(call.session(), text_of(call.request().params, "taskId"));
  if (!task) return rpc_fail(task.error());
  // No task of PALMS asks for input, and responses to what was not asked are to be ignored.
  if (method == "tasks/update") return Json::object();
  if (const auto observed = observe(call, *task, method == "tasks/result"); !observed) {
    return rpc_fail(observed.error());
  }
  if (method == "tasks/result") return task_payload(call, *task);
  if (method == "tasks/cancel") return cancel_task(call, *task);
  return get_task(call, *task);
}

}  // namespace palms::mcp
