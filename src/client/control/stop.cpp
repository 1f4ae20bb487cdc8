#include "client/control/stop.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>

#include "base/text.hpp"
#include "client/remote/gateway_call.hpp"
#include "client/start/nesting.hpp"
#include "client/wait/link.hpp"
#include "client/wait/run_waiter.hpp"
#include "client/wait/seen_output.hpp"
#include "os/random.hpp"
#include "os/system.hpp"
#include "output/masker.hpp"
#include "runner/local/remaining_tree.hpp"
#include "runner/slurm/lost_job.hpp"
#include "store/index/state.hpp"
#include "store/remote_run.hpp"

namespace palms::client {
namespace {

constexpr Millis expected_end_window{60000};
constexpr Millis longest_stop_answer{10000};

std::string reason_of(const StopOptions& options) {
  return options.reason.empty() ? "no reason given"
                                : output::mask(options.reason, store::secrets_of({}));
}

void send_stop(Session& session, Link& link, const StopOptions& options) {
  const auto reason = reason_of(options);
  if (!options.expect) {
    const bool abandons = options.abandon && store::is_remote_run(link.run().folder().path());
    link.send(
        request::Stop{abandons ? task::Status::Lost : options.status, session.author(), reason});
    return link.send(request::Status{});
  }
  link.send(request::ExpectKill{.id = os::random_name(8),
                                .any_end = true,
                                .window = expected_end_window,
                                .by = session.author(),
                                .reason = reason});
}

// For a run that has ended. Its status stays, since the stop was not the cause of that end.
Result<> end_remaining_tree(Session& session, const Run& run, const StopOptions& options,
                            task::Record& record) {
  const auto config = session.config();
  PALMS_TRY(config);
  const auto folder = run.folder();
  const auto job_id = runner::slurm::cancel_lost_job(folder.path());
  PALMS_TRY(job_id);
  if (!job_id->empty())
    record.summary += fmt::format(" This stop cancelled Slurm job {}.", *job_id);
  runner::RemainingTree tree(run.home, folder, (*config)->shared_helpers);
  auto ended = tree.survivors();
  if (!ended.empty() || !job_id->empty()) {
    const auto reason = reason_of(options);
    store::EventWriter(folder.events_path())
        .stop({options.status, session.author(), clip(reason, 1000), os::wall_now()});
  }
  if (!tree.end()) {
    return fail(Errc::Denied, fmt::format("some processes that run {} has left could not be ended",
                                          run.row.run_id));
  }
  if (record.status == task::Status::Lost) {
    for (const auto& nested : folder.nested_runs()) (void)stop(session, nested, options);
    return {};
  }
  // Its keeper is about to see that they are gone, and a `list` may come sooner.
  store::store_kept_processes(folder.path(), {});
  if (ended.empty()) return {};
  std::erase_if(record.leftovers, [](const task::Leftover& old) {
    return !old.killed && !os::find_process(old.pid);
  });
  for (auto& process : ended) record.leftovers.emplace_back(std::move(process)).killed = true;
  record.summary += fmt::format(" This stop ended {} that it had left running.",
                                count_of(ended.size(), "process", "processes"));
  return {};
}

// The same, for a run on another machine.
Result<> end_remaining_on_host(Session& session, const Run& run, const StopOptions& options,
                               task::Record& record) {
  const auto answer = ask_host(run, protocol::HostMessage::Kind::EndRemaining,
                               {{"by", session.author()}, {"reason", reason_of(options)}});
  if (!answer && answer.error().code == Errc::NotFound) return {};
  if (!answer)
    return fail(Errc::Internal,
                answer.error().message + ", so what it has left there was not stopped");
  if (auto far = task::record_from(*answer)) record.leftovers = std::move(far->leftovers);
  return {};
}

bool is_cut_off(const Link& link) {
  return !link.over() && link.answered() && link.record() && link.record()->unreachable &&
         !link.record()->host.empty();
}

Error undelivered_stop(const Link& link, const StopOptions& options) {
  const auto record = record_of(link);
  return {
      Errc::Internal,
      options.expect
          ? fmt::format("{} is unreachable, so run {} has not heard of the stop", record.host,
                        record.run_id)
          : fmt::format("the stop has not been delivered, and run {0} may still run. {1} If that "
                        "host is gone for good, use `palms stop --abandon {0}`",
                        record.run_id,
                        record.unreachable
                            ? record.summary
                            : record.host + " does not answer. PALMS stops the run when it does.")};
}

// Until every keeper has heard, which has a bound, and then until the trees are gone.
Result<> await_stops(Session& session, const Links& links, const StopOptions& options) {
  const auto began = os::awake_now();
  const auto all = [&](const auto& holds) {
    return session.wait_ended() || std::ranges::all_of(links, [&](const auto& link) {
             return holds(*link) || !link->unreachable().empty() || is_cut_off(*link);
           });
  };
  // A keeper has the stop once it is sent. Whether another machine has it, only the answer tells.
  const auto is_remote = [](const auto& link) {
    return store::is_remote_run(link->run().folder().path());
  };
  const bool hurried = !options.expect && options.timeout &&
                       *options.timeout < longest_stop_answer &&
                       std::ranges::none_of(links, is_remote);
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
    const bool is_unheard = !link->answered() && !hurried && (!heard || options.expect);
    if (is_cut_off(*link) || (is_unheard && is_remote(link)))
      return fail(undelivered_stop(*link, options));
    if (!link->over() && !link->unreachable().empty()) {
      return fail(Errc::Internal,
                  fmt::format("the keeper of run {} is out of reach, so the run goes on: {}", id,
                              link->unreachable()));
    }
    if (is_unheard) {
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

}  // namespace

Result<Reply> stop_runs(Session& session, const std::vector<Run>& runs,
                        const StopOptions& options) {
  std::map<std::string, std::string> seen;
  for (const auto& run : runs) {
    if (options.omits_seen_output)
      seen[run.row.run_id] = seen_lines(run.folder(), session.caller());
  }
  Links links;
  for (const auto& run : runs) {
    try_to_reach(run);
    send_stop(session, *links.emplace_back(std::make_unique<Link>(session.loop(), run)), options);
  }
  PALMS_TRY(await_stops(session, links, options));
  Reply reply;
  for (const auto& link : links) {
    if (link->vanished()) continue;
    auto record = record_of(*link);
    const bool keeps = record.host.empty() ? link->run().folder().keeps_processes()
                                           : std::ranges::count(record.leftovers, false,
                                                                &task::Leftover::killed) > 0;
    const bool remains = record.status == task::Status::Lost || (record.ended() && keeps);
    if (remains && !options.expect && record.host.empty())
      PALMS_TRY(end_remaining_tree(session, link->run(), options, record));
    if (remains && !options.expect && !record.host.empty() && !options.abandon)
      PALMS_TRY(end_remaining_on_host(session, link->run(), options, record));
    add_record(session, reply, link->run(), std::move(record));
    show_output_once(reply, link->run(), seen[link->run().row.run_id]);
  }
  return reply;
}

Result<Reply> stop(Session& session, const std::string& id, const StopOptions& options) {
  const auto run = find_run(session, id);
  if (!run) return fail(run.error());
  auto reply = stop_runs(session, {*run}, options);
  if (reply && reply->runs.empty()) return fail(no_such_run(session, id));
  return reply;
}

Result<Reply> stop_each(Session& session, const std::vector<std::string>& ids,
                        const StopOptions& options) {
  if (ids.size() == 1) return stop(session, ids.front(), options);
  const auto runs = find_runs(session, ids);
  PALMS_TRY(runs);
  return stop_runs(session, *runs, options);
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
    if (run.folder().has_processes() && !encloses_this_process(run.folder()))
      runs.push_back(std::move(run));
  }
  return stop_runs(session, runs, options);
}

}  // namespace palms::client
