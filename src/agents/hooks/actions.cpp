#include "agents/hooks/actions.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "agents/hooks/text.hpp"
#include "agents/hooks/waiter_lock.hpp"
#include "agents/hooks/wake.hpp"
#include "base/text.hpp"
#include "client/control/announce_kill.hpp"
#include "client/guard/claims.hpp"
#include "client/guard/guard_session.hpp"
#include "client/guard/hooks.hpp"
#include "client/identity/conversation.hpp"
#include "client/identity/task_delivery.hpp"
#include "client/project/project.hpp"
#include "client/query/inspect.hpp"
#include "client/wait/notices.hpp"
#include "guard/claims/shell_writes.hpp"
#include "shell/kill_command.hpp"

namespace palms::agents::hooks {
namespace {

using Runs = std::vector<task::Record>;

// The workspace's runs, and this caller's elsewhere.
Runs runs_to_recall(client::Session& session) {
  auto runs = client::list(session, {}).value_or(client::Reply()).runs;
  std::erase_if(runs, [](const auto& run) { return run.ended() && !run.has_open_conflict(); });
  auto everywhere = client::list(session, {.all = true, .live_only = true});
  for (auto& run : std::move(everywhere).value_or(client::Reply()).runs) {
    const bool known = std::ranges::find(runs, run.run_id, &task::Record::run_id) != runs.end();
    if (!known && run.caller == session.caller()) runs.push_back(std::move(run));
  }
  return runs;
}

client::NoticeOptions without_promised(client::Session& session, client::NoticeOptions options) {
  options.spare = [&session](const client::Run& run, const store::RunProbe&) {
    return client::is_delivered_by_task(run, session.caller());
  };
  return options;
}

Answer tell_news(Hook& hook, const Runs& listed = {}) {
  auto options = without_promised(hook.session, one_batch());
  (void)client::add_notices(hook.session, hook.told, options);
  auto text = describe(listed, hook.told);
  if (text.empty()) return {};
  return {Answer::Kind::Context, std::move(text)};
}

Answer at_start(Hook& hook) {
  auto answer = tell_news(hook, runs_to_recall(hook.session));
  const auto tasks = client::load_tasks(hook.session);
  if (!tasks || tasks->empty()) return answer;
  std::string names;
  for (const auto& task : *tasks) names += (names.empty() ? "" : ", ") + task.name();
  const auto line = "This project defines the tasks " + clip(names, 200) +
                    ". spawn_task {task} or `palms up TASK` starts one with what it needs.";
  return {Answer::Kind::Context, answer.text.empty() ? line : answer.text + "\n" + line};
}

Answer before_shell_call(Hook& hook) {
  const auto& tool = hook.event.tool;
  if (hook.client && !hook.event.subagent.empty())
    client::announce_shell_call(hook.session, hook.client->id, tool.command);
  if (const auto kills = shell::kills_in(tool.script); !kills.signals.empty())
    client::announce_kill(hook.session, tool.call_id, tool.command, kills,
                          client::KillStart::OncePermitted);
  client::shell_call_begins(hook.session, tool.call_id, tool.script);
  return {};
}

void after_shell_call(Hook& hook) {
  const auto& tool = hook.event.tool;
  // A command in the background may not yet have asked who its caller is.
  if (!hook.event.subagent.empty() && !tool.in_background)
    client::withdraw_shell_call(hook.session, tool.command);
  if (shell::runs_kill(tool.script)) client::close_kill(hook.session, tool.call_id);
  if (!tool.in_background) client::shell_call_ends(hook.session, tool.call_id);
}

Answer before_tool(Hook& hook) {
  const auto& tool = hook.event.tool;
  client::Edit edit{tool.paths, tool.command};
  if (tool.kind == Tool::Kind::Shell)
    edit.paths = guard::files_written_by(tool.script, hook.session.folder());
  auto refusal = client::refusal_of(hook.session, edit,
                                    [&] { hook.watchdog.extend(client::longest_cancel_wait); });
  if (refusal) return {Answer::Kind::Deny, std::move(*refusal)};
  switch (tool.kind) {
    case Tool::Kind::Shell: return before_shell_call(hook);
    case Tool::Kind::Palms:
      hook.session.guard().recheck();
      if (hook.client) client::announce_tool_call(hook.session, hook.client->id, tool.mark);
      break;
    case Tool::Kind::Edit: client::edit_begins(hook.session, tool.call_id, tool.paths); break;
    case Tool::Kind::Other: break;
  }
  return {};
}

Answer after_tool(Hook& hook) {
  const auto& tool = hook.event.tool;
  switch (tool.kind) {
    case Tool::Kind::Shell: after_shell_call(hook); break;
    case Tool::Kind::Edit:
      client::edit_ends(hook.session, tool.call_id,
                        tool.failed ? std::vector<std::string>() : tool.paths);
      break;
    case Tool::Kind::Palms:
    case Tool::Kind::Other: break;
  }
  return tell_news(hook);
}

bool is_bad_news(const task::Notice& notice) {
  return task::state_of(notice.run.status) == task::State::Failed ||
         notice.run.status == task::Status::Timeout ||
         notice.kind == task::Notice::Kind::Conflict ||
         notice.kind == task::Notice::Kind::Warning || !notice.run.conflicts.empty();
}

// Good news can wait for a wake-up or for the next turn.
Answer object_to_stop(Hook& hook) {
  client::Reply pending;
  (void)client::add_notices(hook.session, pending, without_promised(hook.session, {}));
  std::vector<std::string> bad;
  for (const auto& notice : pending.notices) {
    if (is_bad_news(notice)) bad.push_back(notice.run.run_id);
  }
  if (bad.empty()) return {};
  auto options = one_batch();
  options.spare = [&](const client::Run& run, const store::RunProbe&) {
    return std::ranges::find(bad, run.row.run_id) == bad.end();
  };
  (void)client::add_notices(hook.session, hook.told, options);
  if (hook.told.notices.empty()) return {};
  return {Answer::Kind::BlockStop,
          "Before you finish: you have not seen this. Act on it or tell the user.\n" +
              describe({}, hook.told)};
}

Answer before_stop(Hook& hook) {
  auto answer = hook.event.was_blocked ? Answer() : object_to_stop(hook);
  if (answer.kind == Answer::Kind::Nothing && hook.waking == Waking::ByCodexQueue && hook.client &&
      hook.event.subagent.empty()) {
    // The waiter must not find its notices held by this hook.
    client::acknowledge(hook.session, {});
    start_codex_waiter(hook.session, *hook.client, hook.event.conversation);
  }
  return answer;
}

}  // namespace

Answer act(Hook& hook) {
  const auto& event = hook.event;
  const bool shows_activity = event.moment != Moment::Stop && event.moment != Moment::SubagentStop;
  if (shows_activity && event.subagent.empty() && hook.waking != Waking::None)
    dismiss_waiter(store::Home::locate(), hook.session.caller());
  if (event.moment != Moment::BeforeTool && event.moment != Moment::AfterTool)
    client::turn_changes(hook.session);
  switch (event.moment) {
    case Moment::Start: return at_start(hook);
    case Moment::Prompt: return tell_news(hook);
    case Moment::BeforeTool: return before_tool(hook);
    case Moment::AfterTool: return after_tool(hook);
    case Moment::Stop: return before_stop(hook);
    case Moment::SubagentStop:
      if (event.subagent.empty()) break;
      client::transfer_edits(hook.session, event.conversation);
      client::transfer_runs(hook.session, event.conversation);
      break;
    case Moment::End: break;
  }
  return {};
}

}  // namespace palms::agents::hooks
