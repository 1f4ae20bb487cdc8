#include "client/query/present.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.hpp"
#include "client/guard/daemon_watch.hpp"
#include "client/guard/guard_session.hpp"
#include "client/guard/stage.hpp"
#include "client/query/listening_ports.hpp"
#include "guard/daemon/protocol.hpp"
#include "os/fs.hpp"
#include "runner/local/remaining_tree.hpp"
#include "store/slurm_job.hpp"

namespace palms::client {
namespace {

std::string call_to_send(const Session& session, const std::string& run_id) {
  if (session.dialect() == Dialect::Mcp)
    return fmt::format(R"(send_input {{"id":"{}","text":"…"}})", run_id);
  return fmt::format("palms send {} TEXT", run_id);
}

void add_survivors(Session& session, const Run& run, task::Record& record) {
  if (const auto job = store::read_slurm_job(run.folder().path()); job && job->may_run()) {
    record.summary += " Its Slurm job may still run, until it ends or is stopped.";
    record.next = call_to_stop(session, record.run_id);
  }
  const auto config = session.config();
  if (!config) return;
  auto survivors =
      runner::RemainingTree(run.home, run.folder(), (*config)->shared_helpers).survivors();
  if (survivors.empty()) return;
  if (record.status == task::Status::Lost) {
    record.summary += " Its command still runs, unsupervised, until it ends or is stopped.";
    record.next = call_to_stop(session, record.run_id);
  } else {
    record.summary += fmt::format(" It has left {} running, until stopped.",
                                  count_of(survivors.size(), "process", "processes"));
  }
  // Those that the outcome lists may have given way to their children since.
  std::erase_if(record.leftovers, [&](const task::Leftover& old) {
    return !old.killed && (std::ranges::count(survivors, old.pid, &task::Leftover::pid) > 0 ||
                           !os::find_process(old.pid));
  });
  record.leftovers.insert(record.leftovers.begin(), survivors.begin(), survivors.end());
}

}  // namespace

std::string call_to_wait(const Session& session, const std::string& run_id) {
  if (session.dialect() == Dialect::Mcp)
    return fmt::format(R"(wait_task {{"ids":["{}"]}})", run_id);
  return fmt::format("palms wait {}", run_id);
}

std::string call_to_stop(const Session& session, const std::string& run_id) {
  if (session.dialect() == Dialect::Mcp) return fmt::format(R"(stop_task {{"id":"{}"}})", run_id);
  return fmt::format("palms stop {}", run_id);
}

task::Record present(Session& session, const Run& run, task::Record record, Freshness freshness) {
  if (record.ended() && run.recorded()) {
    record.changed_files = freshness == Freshness::CaughtUp
                               ? catch_up(session, run)
                               : guard::daemon::stored_changes(run.folder()).list;
  }
  if ((record.status == task::Status::Lost && record.host.empty()) ||
      (!record.leftovers.empty() && run.folder().keeps_processes()))
    add_survivors(session, run, record);
  if (record.log.bytes > record.log.dropped_bytes && run.recorded() && record.host.empty() &&
      !os::exists(record.log.path)) {
    record.warnings.emplace_back(
        "the log has been removed, to keep within the disk budget or by hand");
  }
  const bool may_listen = record.until_stopped || record.duration >= Millis(1000);
  if (freshness == Freshness::CaughtUp && may_listen) PortFinder().add_ports(run.folder(), record);
  if (!record.prompt.empty()) record.next = call_to_send(session, record.run_id);
  if (record.next.empty() && !record.ended() && !record.until_stopped)
    record.next = call_to_wait(session, record.run_id);
  add_staged(session, run, record);
  add_conflicts(session, run, record);
  return record;
}

}  // namespace palms::client
