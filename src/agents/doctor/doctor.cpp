#include "agents/doctor/doctor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <iterator>

#include "agents/doctor/probes.hpp"
#include "agents/off_switch.hpp"
#include "client/guard/daemon_control.hpp"
#include "guard/workspace/git.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/random.hpp"
#include "os/watcher.hpp"
#include "store/config.hpp"
#include "store/index/state.hpp"

namespace palms::agents::doctor {
namespace {

constexpr std::chrono::seconds database_patience{3};

Findings verdict_on(const std::string& check, const Result<>& result, const std::string& success,
                    const std::string& fix) {
  if (result) return {{check, Health::Ok, success}};
  return {{check, Health::Broken, result.error().message, fix}};
}

Findings check_state_folder(Sandbox&) {
  const auto home = store::Home::locate();
  const auto probe = os::join(home.state, ".draft-" + os::random_name(10));
  const auto usable = home.prepare().and_then([&] {
    auto written = os::write_file(probe, "palms\n");
    (void)os::remove_file(probe);
    return written;
  });
  return verdict_on("state", usable, home.state,
                    "make it a folder of your own with free space, or set PALMS_HOME to one");
}

Findings check_own_config(Sandbox&) {
  const auto home = store::Home::locate();
  const auto path = home.config_file();
  return verdict_on("config", store::load_config(home).map([](const auto&) {}),
                    os::exists(path) ? path : "the defaults, as there is no " + path,
                    "correct that file, or remove it to get the defaults");
}

Findings check_database(Sandbox&) {
  const auto home = store::Home::locate();
  const auto state = store::State::open(home, database_patience);
  if (!state) return {{"database", Health::Skipped, "it needs the state folder"}};
  std::string integrity;
  auto sound = (*state)->read([&](store::Sqlite& database) {
    auto rows = database.query("PRAGMA quick_check(1)");
    integrity = rows.next() ? rows.text(0) : "";
  });
  if (sound && integrity != "ok") sound = fail(Errc::Damaged, "it is damaged: " + integrity);
  if (sound) sound = (*state)->write([](store::Sqlite&) {});
  if (sound && !(*state)->repair_note().empty()) {
    return {{"database", Health::Warning, (*state)->repair_note(), "delete what was set aside"}};
  }
  if (!sound && sound.error().code == Errc::NewerFormat)
    return verdict_on("database", sound, "", "upgrade PALMS, and leave that folder as it is");
  return verdict_on("database", sound, home.database(),
                    fmt::format("end any suspended palms process that locks it, or move {} away: "
                                "it is rebuilt from the runs",
                                home.database()));
}

Findings check_keeper(Sandbox& sandbox) {
  return verdict_on("run", try_run(sandbox), "a command ran under a keeper",
                    "check the limits on processes, open files and disk space, or set PALMS_HOME "
                    "to a folder on a local disk");
}

Findings check_daemon(Sandbox& sandbox) {
  const auto warning = [](const Error& error, const char* fix) {
    return Findings{{"daemon", Health::Warning,
                     "edits made without hooks are not covered: " + error.message, fix}};
  };
  if (const auto git = guard::run_git(sandbox.workspace(), {"version"}); !git)
    return warning(git.error(), "install git, and put it on the PATH");
  client::Session session;
  const auto watched =
      os::Watcher::open(session.loop(), sandbox.workspace(), {}).and_then([](const auto& watcher) {
        return watcher->include("");
      });
  if (!watched) return warning(watched.error(), "raise that limit, or close other file watchers");
  const auto watching = client::daemon_status(session);
  if (!watching) return warning(watching.error(), "run `palms daemon stop`");
  return {{"daemon", Health::Ok,
           *watching ? fmt::format("it answers, as pid {}", (*watching)->pid)
                     : "git and file watches work; it starts with a run in a git workspace"}};
}

Findings check_switch(Sandbox&) {
  if (!is_switched_off()) return {};
  return {{"switch", Health::Warning, "PALMS_OFF is set, so hooks and the shell prefix step aside",
           "unset PALMS_OFF"}};
}

Findings check_clients(Sandbox& sandbox) {
  const auto clients = setup::known_clients();
  if (!clients) return {{"clients", Health::Skipped, clients.error().message}};
  Findings findings;
  for (const auto& client : *clients) {
    std::ranges::move(check_client(sandbox, client), std::back_inserter(findings));
  }
  return findings;
}

constexpr Check checks[] = {
    check_state_folder, check_own_config, check_database, check_keeper,
    check_daemon,       check_switch,     check_clients,
};

}  // namespace

std::string_view name_of(Health health) {
  switch (health) {
    case Health::Ok: return "ok";
    case Health::Skipped: return "skipped";
    case Health::Warning: return "warning";
    case Health::Broken: break;
  }
  return "broken";
}

Findings run_checks() {
  Sandbox sandbox;
  Findings findings;
  for (const auto check : checks) std::ranges::move(check(sandbox), std::back_inserter(findings));
  return findings;
}

}  // namespace palms::agents::doctor
