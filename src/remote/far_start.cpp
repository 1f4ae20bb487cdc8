#include "remote/far_start.hpp"

#include <utility>

#include "base/json.hpp"
#include "client/start/launch.hpp"
#include "os/fs.hpp"
#include "os/lock.hpp"
#include "os/path.hpp"
#include "store/index/state.hpp"

namespace palms::remote {
namespace {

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
  const auto withdrawn = os::join(run.home.state, "withdrawn");
  PALMS_TRY(os::make_folders(withdrawn));
  const auto lock = os::take_lock(os::join(withdrawn, "lock"));
  PALMS_TRY(lock);
  // A keeper that an earlier relay has started takes the run over in a moment, or leaves.
  while (!folder.was_taken_over() && folder.is_live()) os::pause_for(Millis(5));
  if (folder.was_taken_over()) return found();
  const auto refusal = os::join(withdrawn, run_id);
  if (const auto cause = os::read_file(refusal, max_request_bytes))
    return fail(Errc::NotFound, *cause);
  if (os::exists(folder.path())) PALMS_TRY(folder.remove());
  auto link = start_here(session, run_id, body);
  if (!link) (void)os::write_file(refusal, link.error().message);
  return link;
}

}  // namespace palms::remote
