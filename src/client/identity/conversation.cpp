#include "client/identity/conversation.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <span>

#include "base/hash.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "client/identity/caller.hpp"
#include "os/system.hpp"
#include "shell/script.hpp"
#include "store/followers.hpp"
#include "store/index/conversations.hpp"
#include "store/index/state.hpp"
#include "store/index/subscriptions.hpp"
#include "store/roles.hpp"
#include "store/run_folder.hpp"

namespace palms::client {
namespace {

constexpr std::size_t most_id_bytes = 256;

// The same for a script as written and for the arguments of a shell that has replaced itself with
// it.
std::string digest_of_words(std::span<const std::string> words) {
  std::string text;
  for (const auto& word : words) text.append(word).push_back('\0');
  return hash_of(text);
}

std::string digest_of_script(std::string_view script) {
  std::vector<std::string> words;
  for (const auto& command : shell::simple_commands(script))
    words.insert(words.end(), command.words.begin(), command.words.end());
  return digest_of_words(words);
}

// A client runs `sh -c COMMAND`, or a script of its own that has `eval COMMAND`.
void add_shell_digests(std::set<std::string>& digests, const os::Process& process) {
  const auto arguments = os::arguments_of(process.id.pid);
  if (arguments.empty()) return;
  digests.insert(digest_of_words(arguments));
  const bool is_prefix = arguments.size() == 3 && arguments[1] == "--shell";
  if (!os::is_shell(process) && !is_prefix) return;
  digests.insert(digest_of_script(arguments.back()));
  for (const auto& command : shell::simple_commands(arguments.back())) {
    if (command.words.size() == 2 && command.words[0] == "eval")
      digests.insert(digest_of_script(command.words[1]));
  }
}

// `line` leads from this process up to the client's child. Empty unless exactly one subagent fits.
std::string subagent_behind(store::Sqlite& database, const std::string& client,
                            const std::vector<os::Process>& line) {
  std::set<std::string> digests;
  std::set<std::string> fitting;
  for (const auto& call : store::shell_calls_of(database, client)) {
    if (call.caller == os::variable("CODEX_THREAD_ID")) return call.caller;
    if (digests.empty()) {
      for (const auto& process : line) add_shell_digests(digests, process);
    }
    if (digests.contains(call.digest)) fitting.insert(call.caller);
  }
  return fitting.size() == 1 ? *fitting.begin() : std::string();
}

// A keeper has left the client's tree, and under the prefix it exports no caller. Empty unless
// `process` keeps a live call of the prefix.
std::string caller_of_shell_call(store::Sqlite& database, const store::Home& home,
                                 const os::Process& process) {
  if (!process.name.starts_with("palms")) return {};
  const auto arguments = os::arguments_of(process.id.pid);
  if (arguments.size() != 2 || arguments[0] != store::keeper_role) return {};
  const auto row = store::run_by_id(database, arguments[1]);
  const bool is_live_call =
      row && row->from_prefix && store::RunFolder(home, row->run_id).is_live();
  return is_live_call ? row->caller : std::string();
}

void write_if_able(Session& session, const store::State::Work& work) {
  const auto state = session.state();
  if (state && (*state)->write(work)) (*state)->checkpoint_when_due();
}

// A shell call has no folder.
void add_call(Session& session, os::ProcessId client, const CallKey& key, std::string_view folder) {
  const auto& caller = session.caller();
  write_if_able(session, [&](store::Sqlite& database) {
    store::add_call(database,
                    {process_key(client), caller, key.id, key.digest, std::string(folder)});
  });
}

void pass_on(store::Sqlite& database, const store::OpenSubscription& left, const std::string& from,
             const std::string& successor) {
  const auto run = left.run.seq;
  auto taken = store::subscription_of(database, run, successor);
  taken.told_end = taken.told_end || left.subscription.told_end;
  taken.told_notices = std::max(taken.told_notices, left.subscription.told_notices);
  taken.open = taken.open || !taken.told_end || left.subscription.told_end;
  store::save_subscription(database, run, successor, taken);
  auto closed = left.subscription;
  closed.open = false;
  store::save_subscription(database, run, from, closed);
  store::change_caller(database, run, from, successor);
}

}  // namespace

bool is_plain_id(std::string_view id) {
  return id == one_line(id, most_id_bytes);
}

std::optional<os::Process> client_process() {
  constexpr std::array<std::string_view, 5> adopters{"systemd", "init", "launchd", "tini",
                                                     "docker-init"};
  auto process = os::find_process(os::own_process().parent);
  while (process && os::is_shell(*process)) process = os::find_process(process->parent);
  if (process && std::ranges::find(adopters, process->name) != adopters.end()) return std::nullopt;
  return process;
}

void record_conversation(Session& session, os::ProcessId client, const std::string& conversation) {
  const auto state = session.state();
  if (!state) return;
  const auto process = process_key(client);
  std::string recorded;
  (void)(*state)->read(
      [&](store::Sqlite& database) { recorded = store::conversation_of(database, process); });
  if (recorded == conversation) return;
  write_if_able(session, [&](store::Sqlite& database) {
    store::save_conversation(database, process, conversation, os::wall_now());
  });
}

std::string recorded_caller(store::State& state, const os::Process& self,
                            const std::vector<os::Process>& ancestors) {
  std::string caller;
  (void)state.read([&](store::Sqlite& database) {
    std::vector<os::Process> line{self};
    for (const auto& ancestor : ancestors) {
      // One Codex process serves many conversations, so its last hook may be another one's.
      if (ancestor.name.starts_with("codex")) caller = os::variable("CODEX_THREAD_ID");
      if (!caller.empty()) return;
      const auto process = process_key(ancestor.id);
      caller = os::is_shell(ancestor) ? std::string() : store::conversation_of(database, process);
      if (!caller.empty()) {
        if (auto subagent = subagent_behind(database, process, line); !subagent.empty())
          caller = std::move(subagent);
        return;
      }
      caller = caller_of_shell_call(database, state.home(), ancestor);
      if (!caller.empty()) return;
      line.push_back(ancestor);
    }
  });
  return caller;
}

std::string digest_of_call(std::string_view tool, const Json& arguments) {
  std::map<std::string, std::string> sorted;
  if (arguments.is_object()) {
    for (const auto& [name, value] : arguments.items()) sorted[name] = dump_json(value);
  }
  std::vector<std::string> words{std::string(tool)};
  for (const auto& [name, value] : sorted) words.insert(words.end(), {name, value});
  return digest_of_words(words);
}

void announce_tool_call(Session& session, os::ProcessId client, const CallKey& key) {
  if (!session.folder().empty()) add_call(session, client, key, session.folder());
}

std::optional<Origin> take_tool_call(store::State& state, const CallKey& key) {
  std::vector<store::CallRow> calls;
  (void)state.read([&](store::Sqlite& database) {
    calls = store::tool_calls_like(database, key.id, key.digest);
  });
  if (calls.empty()) return std::nullopt;
  std::set<std::string> ancestors;
  for (const auto& ancestor : os::ancestors_of(os::own_process()))
    ancestors.insert(process_key(ancestor.id));
  // The newest, since a call that the user refused leaves its announcement behind.
  for (const auto& call : calls) {
    if (!ancestors.contains(call.process)) continue;
    (void)state.write([&](store::Sqlite& database) { store::remove_call(database, call.row); });
    return Origin{call.caller, call.folder};
  }
  return std::nullopt;
}

void announce_shell_call(Session& session, os::ProcessId client, const std::string& command) {
  add_call(session, client, {.digest = digest_of_script(command)}, {});
}

void withdraw_shell_call(Session& session, const std::string& command) {
  const auto& caller = session.caller();
  write_if_able(session, [&](store::Sqlite& database) {
    store::remove_shell_call(database, caller, digest_of_script(command));
  });
}

void transfer_runs(Session& session, const std::string& successor) {
  const auto& caller = session.caller();
  const auto state = session.state();
  if (!state || caller == successor) return;
  write_if_able(session, [&](store::Sqlite& database) {
    for (const auto& left : store::open_subscriptions(database, caller))
      pass_on(database, left, caller, successor);
    store::remove_calls_of(database, caller);
  });
  store::poke_followers((*state)->home(), successor);
}

}  // namespace palms::client
