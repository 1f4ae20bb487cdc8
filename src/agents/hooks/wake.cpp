#include "agents/hooks/wake.hpp"

#include <algorithm>
#include <optional>
#include <ranges>
#include <utility>
#include <vector>

#include "agents/hooks/text.hpp"
#include "agents/hooks/waiter_lock.hpp"
#include "base/json.hpp"
#include "client/identity/task_delivery.hpp"
#include "client/wait/link.hpp"
#include "client/wait/notices.hpp"
#include "os/detach.hpp"
#include "os/endpoint.hpp"
#include "os/exit_watch.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/process_tree.hpp"
#include "os/system.hpp"
#include "store/index/state.hpp"
#include "store/index/subscriptions.hpp"

namespace palms::agents::hooks {
namespace {

constexpr int exit_rewake = 2;
constexpr Millis longest_codex_queue{30000};

bool may_get_news(client::Session& session) {
  const auto state = session.state();
  if (!state) return false;
  const auto& caller = session.caller();
  std::vector<store::OpenSubscription> open;
  (void)(*state)->read(
      [&](store::Sqlite& database) { open = store::open_subscriptions(database, caller); });
  return std::ranges::any_of(open, [](const auto& entry) { return !entry.run.from_prefix; });
}

std::optional<WaiterLock> take_waiter_lock(client::Session& session) {
  if (!may_get_news(session)) return std::nullopt;
  auto held = WaiterLock::take(store::Home::locate(), session.caller());
  return held ? std::optional(std::move(*held)) : std::nullopt;
}

bool was_stopped_by(const std::string& caller, const store::RunProbe& probe) {
  if (!probe.outcome || !probe.outcome->stop) return false;
  const auto& by = probe.outcome->stop->by;
  return by == caller || by.starts_with(caller + " (") || by.starts_with(caller + "/");
}

// Has no notices when there is no call to wake the agent.
client::Reply await_notices(client::Session& session, WaiterLock& held, os::ProcessId client) {
  const auto give_up = [&] { session.end_wait(); };
  const auto client_exit = os::ExitWatch::start(session.loop(), client, give_up);
  if (!client_exit) return {};
  const os::Listener dismissal(session.loop(), held.folder, std::move(held.endpoint),
                               [&](os::File) { give_up(); });
  auto options = one_batch();
  options.spare = [&](const client::Run& run, const store::RunProbe& probe) {
    return client::is_delivered_by_task(run, session.caller()) ||
           was_stopped_by(session.caller(), probe);
  };
  auto reply = client::await_notices(session, {.while_live = true}, options);
  // A dismissal may have come together with the notice.
  client::run_until(session.loop(), Millis(1), [&] { return session.wait_ended(); });
  if (!reply || session.wait_ended()) return {};
  return std::move(*reply);
}

// That session's own program where its arguments show it, as the PATH may have another version.
std::string codex_program(const os::Process& client) {
  const auto arguments = os::arguments_of(client.id.pid);
  // The second is for a script, whose interpreter comes first.
  for (const auto& argument : arguments | std::views::take(2)) {
    const auto name = os::file_name_of(argument);
    const bool is_codex = name == "codex" || name == "codex.exe" || name == "codex.js" ||
                          name.starts_with("codex-x86_64") || name.starts_with("codex-aarch64");
    if (is_codex && os::is_absolute(argument) && os::exists(argument)) return argument;
  }
  return os::find_program("codex", os::variable("PATH"));
}

bool queue_message(const std::string& codex, const std::string& thread,
                   const std::string& message) {
  os::Loop loop;
  os::ProcessTree family(loop, [] {});
  std::optional<os::Exit> exit;
  const auto child = family.start(
      {.arguments = {codex, "queue", "--thread", thread, "--message", message},
       .environment = os::environment(),
       .folder = "/"},
      [](os::ProcessId) {}, [&](const os::Exit& seen) { exit = seen; });
  if (!child) return false;
  if (!client::run_until(loop, longest_codex_queue, [&] { return exit.has_value(); }))
    family.signal_group(*child, "SIGKILL");
  return exit && exit->code == 0;
}

}  // namespace

bool runs_rewake_in_background(const Json& payload, std::span<const std::string> client_arguments) {
  // Other clients load Claude Code's settings too, and would hold the turn until the hook returns.
  for (const auto* foreign : {"timestamp", "turn_id", "conversation_id"}) {
    if (!member(payload, foreign).is_null()) return false;
  }
  // So does Claude Code itself when it answers one prompt and exits.
  const auto has = [&](std::string_view word) {
    return std::ranges::find(client_arguments, word) != client_arguments.end();
  };
  const auto format = std::ranges::find(client_arguments, "--input-format");
  const bool streams = has("--input-format=stream-json") ||
                       (client_arguments.end() - format > 1 && format[1] == "stream-json");
  const bool is_claude =
      !client_arguments.empty() && os::file_name_of(client_arguments[0]).starts_with("claude");
  const bool prints = os::variable("CLAUDE_CODE_ENTRYPOINT") == "sdk-cli" ||
                      (is_claude && (has("-p") || has("--print")));
  return streams || !prints;
}

int wait_as_rewake_hook(client::Session& session, const os::Process& client) {
  auto held = take_waiter_lock(session);
  if (!held) return 0;
  const auto reply = await_notices(session, *held, client.id);
  const bool told =
      !reply.notices.empty() &&
      os::standard_error().write("This is a wake-up, and no error.\n" + describe({}, reply) + "\n");
  if (told) client::acknowledge(session, reply);
  held->leave();
  return told ? exit_rewake : 0;
}

int wait_for_plugin(client::Session& session, const os::Process& client) {
  auto held = take_waiter_lock(session);
  if (!held) return 0;
  const auto reply = await_notices(session, *held, client.id);
  if (!reply.notices.empty())
    (void)os::standard_output().write(dump_json({{"wake", wake_message(reply.notices.front())}}));
  held->leave();
  return 0;
}

void start_codex_waiter(client::Session& session, const os::Process& client,
                        const std::string& thread) {
  auto held = take_waiter_lock(session);
  if (!held) return;
  const auto codex = codex_program(client);
  const Json orders{
      {"caller", session.caller()}, {"thread", thread},     {"codex", codex},
      {"post", held->folder},       {"pid", client.id.pid}, {"started", client.id.started}};
  if (codex.empty() || !os::start_detached({std::string(codex_waiter_role), dump_json(orders)},
                                           {&held->lock, &held->endpoint})) {
    held->leave();
  }
}

int run_codex_waiter(std::span<const std::string> words) {
  WaiterLock held{.lock = os::take_passed(0), .endpoint = os::take_passed(1)};
  const auto orders = parse_json(words.empty() ? "" : words[0]);
  if (!orders || !held.lock || !held.endpoint) return 1;
  os::set_own_name(codex_waiter_role);
  held.folder = text_of(*orders, "post");
  const os::ProcessId client{number_of(*orders, "pid"),
                             static_cast<std::uint64_t>(number_of(*orders, "started"))};
  // The session ends before the wake-up, which leaves the notice for the prompt's hook to tell.
  const auto reply = [&] {
    client::Session session({.caller = text_of(*orders, "caller")});
    return await_notices(session, held, client);
  }();
  const bool wakes = !reply.notices.empty() && held.mark_woken();
  held.leave();
  if (wakes && !queue_message(text_of(*orders, "codex"), text_of(*orders, "thread"),
                              wake_message(reply.notices.front()))) {
    held.unmark_woken();
  }
  return 0;
}

}  // namespace palms::agents::hooks
