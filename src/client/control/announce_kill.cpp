#include "client/control/announce_kill.hpp"

#include <algorithm>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "client/control/kill_aim.hpp"
#include "client/wait/link.hpp"
#include "output/masker.hpp"
#include "store/index/state.hpp"
#include "store/manifest.hpp"

namespace palms::client {
namespace {

constexpr Millis longest_expected_kill{60000};
constexpr Millis kill_aftermath{2000};
constexpr Millis longest_kill_answer{1000};
constexpr std::size_t most_kill_command_bytes = 1000;

bool is_in_reach_of_kill(const store::RunRow& run, std::string_view caller) {
  const auto conversation = [](std::string_view name) { return name.substr(0, name.find('/')); };
  return run.from_prefix ? conversation(run.caller) == conversation(caller) : run.caller == caller;
}

void tell_runs_in_reach(Session& session, const protocol::Request& request) {
  const auto state = session.state();
  if (!state) return;
  std::vector<store::RunRow> rows;
  (void)(*state)->read([&](store::Sqlite& database) { rows = store::live_runs(database, {}); });
  Links links;
  for (auto& row : rows) {
    if (!is_in_reach_of_kill(row, session.caller())) continue;
    Run run{(*state)->home(), std::move(row)};
    if (!run.folder().is_live()) continue;
    links.emplace_back(std::make_unique<Link>(session.loop(), std::move(run)))->send(request);
  }
  run_until(session.loop(), longest_kill_answer,
            [&] { return std::ranges::all_of(links, &Link::answered); });
}

}  // namespace

void announce_kill(Session& session, const std::string& call_id, const std::string& command,
                   const shell::Kills& kills, KillStart start) {
  auto aim = aim_of(kills, session.folder());
  if (aim.signals.empty() || (aim.pids.empty() && !aim.unknown)) return;
  aim.immediate = aim.immediate && start == KillStart::Now;
  // A keeper masks only the secrets of its own run.
  const auto masked = output::mask(command, store::secrets_of({}));
  tell_runs_in_reach(session,
                     request::ExpectKill{.id = call_id,
                                         .window = longest_expected_kill,
                                         .by = session.author(),
                                         .reason = one_line(masked, most_kill_command_bytes),
                                         .aim = std::move(aim)});
}

void close_kill(Session& session, const std::string& call_id) {
  tell_runs_in_reach(session, request::ShortenExpectedKill{call_id, kill_aftermath});
}

}  // namespace palms::client
