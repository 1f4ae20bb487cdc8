#include "remote/far_start.hpp"

#include <utility>

#include "base/json.hpp"
#include "client/start/launch.hpp"
#include "os/fs.hpp"
#include "os/lock.hpp"
#include "os/path.hpp"
#include "os/system.hpp"
#include "store/index/state.hpp"

namespace palms::remote {
namespace {

// A message that was held up for longer than this does not arrive any more.
constexpr auto longest_kept_start = std::chrono::days(30);

// It has a file for each start that must not be made again: ID with the cause where it failed or
// was withdrawn, and ID.started until the other machine has the outcome.
std::string withdrawn_folder() {
  return os::join(store::Home::locate().state, "withdrawn");
}

std::string started_mark(const std::string& run_id) {
  return os::join(withdrawn_folder(), run_id + ".started");
}

Result<std::unique_ptr<client::Link>> start_here(client::Session& session,
                                                 const std::string& run_id, const Json& body) {
  if (!body.contains("contract")) return fail(Errc::NotFound, "");
  auto contract = task::parse_contract(member(body, "contract"));
  if (!contract) {
    return fail(Errc::BadInput,
                "its PALMS " PALMS_VERSION " refuses the contract: " + contract.error().message);
  }
  // No shell has read it, and the session's folder is the home folder.
  if (contract->cwd == "~" || contract->cwd.starts_with("~/")) contract->cwd.replace(0, 1, ".");
  auto launched = client::launch(session, std::move(*contract),
                                 {.workspace = text_of(body, "workspace"),
                                  .run_id = run_id,
                                  .secrets = texts_of(body, "secrets")});
  PALMS_TRY(launched);
  return std::move(launched->link);
}

}  // namespace

Result<std::unique_ptr<client::Link>> find_or_start(client::Session& session,
                                                    const std::string& run_id, const Json& body) {
  const store::Run run{store::Home::locate(), {.run_id = run_id}};
  const auto folder = run.folder();
  const auto found = [&] {
    auto link = std::make_unique<client::Link>(session.loop(), run);
    link->send(protocol::request::Watch{});
    return link;
  };
  if (folder.was_taken_over()) return found();
  PALMS_TRY(session.state());
  const auto withdrawn = withdrawn_folder();
  PALMS_TRY(os::make_folders(withdrawn));
  const auto lock = os::take_lock(os::join(withdrawn, "lock"));
  PALMS_TRY(lock);
  // A keeper that an earlier relay has started takes the run over in a moment, or leaves.
  while (!folder.was_taken_over() && folder.is_live()) os::pause_for(Millis(5));
  if (folder.was_taken_over()) return found();
  const auto refusal = os::join(withdrawn, run_id);
  if (const auto cause = os::read_file(refusal, max_request_bytes))
    return fail(Errc::NotFound, *cause);
  if (os::exists(folder.path())) {
    forget_start(run_id);
    PALMS_TRY(folder.remove());
  }
  if (was_started_here(run_id)) return fail(Errc::NotFound, "its record has been removed");
  auto link = start_here(session, run_id, body);
  (void)(link ? os::write_file(started_mark(run_id), "")
              : os::write_file(refusal, link.error().message));
  return link;
}

bool was_started_here(const std::string& run_id) {
  return os::exists(started_mark(run_id));
}

void forget_start(const std::string& run_id) {
  (void)os::remove_file(started_mark(run_id));
}

void forget_old_starts() {
  const auto folder = withdrawn_folder();
  for (const auto& name : os::names_in(folder).value_or(std::vector<std::string>())) {
    const auto path = os::join(folder, name);
    const auto info = os::info_of(path);
    if (name != "lock" && info &&
        os::wall_now() - std::chrono::floor<Millis>(info->modified) > longest_kept_start)
      (void)os::remove_file(path);
  }
}

}  // namespace palms::remote
