#include "client/stop.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/json.hpp"
#include "client/link.hpp"
#include "client/vigil.hpp"
#include "os/random.hpp"
#include "os/system.hpp"
#include "store/lost_tree.hpp"
#include "store/state.hpp"

namespace palms::client {
namespace {

constexpr Millis expected_end_window{60000};
constexpr Millis longest_expect_answer{5000};

void send_stop(Session& session, Link& link, const StopOptions& options) {
  const auto reason = options.reason.empty() ? "no reason given" : options.reason;
  if (!options.expect) return link.stop(options.status, session.author(), reason);
  link.ask({{"op", "declare"},
            {"id", os::random_name(8)},
            {"any_end", true},
            {"for_ms", expected_end_window.count()},
            {"by", session.author()},
            {"reason", reason}});
}

Result<> end_lost_tree(Session& session, const Run& run) {
  const auto config = session.config();
  if (!config) return fail(config.error());
  if (store::LostTree(run.home, run.folder(), (*config)->shared_helpers).end()) return {};
  return fail(Errc::Denied,
              fmt::format("some processes of the lost run {} could not be ended", run.row.run_id));
}

Result<Reply> stop_all(Session& session, const std::vector<Run>& runs, const StopOptions& options) {
  Links links;
  for (const auto& run : runs)
    send_stop(session, *links.emplace_back(std::make_unique<Link>(session.loop(), run)), options);
  const auto settled = [&](const std::unique_ptr<Link>& link) {
    return link->over() || link->stuck() || !link->unreachable().empty() ||
           (options.expect && link->answered());
  };
  run_until(session.loop(), options.expect ? longest_expect_answer : options.timeout,
            [&] { return session.wait_ended() || std::ranges::all_of(links, settled); });
  Reply reply;
  for (const auto& link : links) {
    if (link->vanished()) continue;
    if (!link->over() && (!link->unreachable().empty() || !link->answered())) {
      return fail(Errc::Internal,
                  fmt::format("the keeper of run {} does not answer, so the run goes on. {}",
                              link->run().row.run_id, link->unreachable()));
    }
    auto record = record_of(*link);
    if (record.status == task::Status::Lost && !options.expect)
      PALMS_TRY(end_lost_tree(session, link->run()));
    add_record(session, reply, link->run(), std::move(record));
  }
  return reply;
}

bool still_runs(const Run& run) {
  const auto folder = run.folder();
  const auto sighted = folder.look();
  if (!sighted.outcome) return sighted.as == store::Sighted::As::Live;
  return sighted.outcome->status == task::Status::Lost &&
         store::LostTree(run.home, folder, {}).child_lives();
}

}  // namespace

bool encloses_this_process(const Run& run) {
  const auto birth = run.folder().events().birth;
  if (!birth || birth->realm != os::process_realm()) return false;
  auto lineage = os::ancestors_of(os::own_process());
  lineage.push_back(os::own_process());
  return std::ranges::find(lineage, birth->child, &os::Process::id) != lineage.end();
}

Result<Reply> stop(Session& session, const std::string& id, const StopOptions& options) {
  const auto run = find_run(session, id);
  if (!run) return fail(run.error());
  auto reply = stop_all(session, {*run}, options);
  if (reply && reply->runs.empty()) return fail(no_such_run(session, id));
  return reply;
}

Result<Reply> stop_mine(Session& session, const StopOptions& options) {
  const auto state = session.state();
  if (!state) return fail(state.error());
  std::vector<store::RunRow> rows;
  PALMS_TRY(
      (*state)->read([&](store::Sqlite& database) { rows = store::live_runs(database, {}); }));
  std::vector<Run> runs;
  for (auto& row : rows) {
    if (row.caller != session.caller()) continue;
    Run run{(*state)->home(), std::move(row)};
    // A command that says `stop --mine` means the others, also under the shell prefix.
    if (still_runs(run) && !encloses_this_process(run)) runs.push_back(std::move(run));
  }
  return stop_all(session, runs, options);
}

}  // namespace palms::client
