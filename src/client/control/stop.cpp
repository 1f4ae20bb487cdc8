#include "client/control/stop.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "client/wait/link.hpp"
#include "client/wait/run_waiter.hpp"
#include "os/random.hpp"
#include "os/system.hpp"
#include "runner/local/lost_tree.hpp"
#include "store/index/state.hpp"

namespace palms::client {
namespace {

constexpr Millis expected_end_window{60000};
constexpr Millis longest_stop_answer{10000};

void send_stop(Session& session, Link& link, const StopOptions& options) {
  const auto reason = options.reason.empty() ? "no reason given" : options.reason;
  if (!options.expect) {
    link.send(request::Stop{options.status, session.author(), reason});
    return link.send(request::Status{});
  }
  link.send(request::ExpectKill{.id = os::random_name(8),
                                .any_end = true,
                                .window = expected_end_window,
                                .by = session.author(),
                                .reason = reason});
}

Result<> end_lost_tree(Session& session, const Run& run) {
  const auto config = session.config();
  if (!config) return fail(config.error());
  if (runner::LostTree(run.home, run.folder(), (*config)->shared_helpers).end()) return {};
  return fail(Errc::Denied,
              fmt::format("some processes of the lost run {} could not be ended", run.row.run_id));
}

// Until every keeper has heard, which has a bound, and then until the trees are gone.
Result<> await_stops(Session& session, const Links& links, const StopOptions& options) {
  const auto began = os::awake_now();
  const auto all = [&](const auto& holds) {
    return session.wait_ended() || std::ranges::all_of(links, [&](const auto& link) {
             return holds(*link) || !link->unreachable().empty();
           });
  };
  const bool hurried = !options.expect && options.timeout && *options.timeout < longest_stop_answer;
  const bool heard = run_until(session.loop(), hurried ? *options.timeout : longest_stop_answer,
                               [&] { return all(std::mem_fn(&Link::answered)); });
  if (heard && !options.expect) {
    auto left = options.timeout;
    if (left) left = std::max(*left - (os::awake_now() - began), Millis(0));
    run_until(session.loop(), left,
              [&] { return all([](const Link& link) { return link.over() || link.stuck(); }); });
  }
  for (const auto& link : links) {
    const auto& id = link->run().row.run_id;
    if (!link->over() && !link->unreachable().empty()) {
      return fail(Errc::Internal,
                  fmt::format("the keeper of run {} is out of reach, so the run goes on: {}", id,
                              link->unreachable()));
    }
    if (!link->answered() && !hurried && (!heard || options.expect)) {
      return fail(
          Errc::Internal,
          fmt::format(
              "the keeper of run {0} does not answer, and may be suspended. It has the stop, and "
              "acts on it when it goes on; `palms-keeper {0}` is its command line",
              id));
    }
  }
  return {};
}

Result<Reply> stop_all(Session& session, const std::vector<Run>& runs, const StopOptions& options) {
  Links links;
  for (const auto& run : runs)
    send_stop(session, *links.emplace_back(std::make_unique<Link>(session.loop(), run)), options);
  PALMS_TRY(await_stops(session, links, options));
  Reply reply;
  for (const auto& link : links) {
    if (link->vanished()) continue;
    auto record = record_of(*link);
    if (record.status == task::Status::Lost && !options.expect)
      PALMS_TRY(end_lost_tree(session, link->run()));
    add_record(session, reply, link->run(), std::move(record));
  }
  return reply;
}

bool still_runs(const Run& run) {
  const auto folder = run.folder();
  const auto probe = folder.look();
  if (!probe.outcome) return probe.as == store::RunProbe::As::Live;
  return probe.outcome->status == task::Status::Lost && folder.living_child();
}

}  // namespace

bool encloses_this_process(const Run& run) {
  const auto child = run.folder().living_child();
  if (!child) return false;
  auto lineage = os::ancestors_of(os::own_process());
  lineage.push_back(os::own_process());
  return std::ranges::find(lineage, *child, &os::Process::id) != lineage.end();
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
