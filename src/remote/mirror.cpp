#include "remote/mirror.hpp"

#include <fmt/format.h>

#include <utility>

#include "os/system.hpp"
#include "task/summary.hpp"

namespace palms::remote {
namespace {

// The far machine keeps the outcome too, but a torn file here would read as LOST.
constexpr Millis shortest_synced_remote_run{2000};

void replace_id(std::string& text, const std::string& far_id, const std::string& id) {
  for (auto at = text.find(far_id); at != std::string::npos; at = text.find(far_id, at + id.size()))
    text.replace(at, far_id.size(), id);
}

}  // namespace

Mirror::Mirror(const store::Home& home, store::Manifest manifest, store::RemoteRun run)
    : folder_(home, manifest.run_id),
      manifest_(std::move(manifest)),
      run_(std::move(run)),
      events_(folder_.events_path()),
      outcome_writer_(folder_),
      has_started_(folder_.events().start.has_value()) {}

task::Record Mirror::record() const {
  return store::as_of_now(manifest_.contract, run_.record);
}

task::Record Mirror::localised(task::Record far, Millis clock_offset) const {
  auto own = store::record_outline(manifest_);
  far.task_id = std::move(own.task_id);
  far.run_id = std::move(own.run_id);
  far.command = std::move(own.command);
  far.caller = std::move(own.caller);
  far.host = std::move(own.host);
  far.log.path.clear();
  far.started_at += clock_offset;
  if (far.stop) far.stop->at += clock_offset;
  replace_id(far.summary, run_.far_id, far.run_id);
  for (auto& warning : far.warnings) replace_id(warning, run_.far_id, far.run_id);
  return far;
}

// After a failed write the folder is only behind, and the far machine tells all again.
void Mirror::store() const {
  (void)store::store_remote_run(folder_.path(), run_);
}

void Mirror::note_queued(const std::string& remark) {
  events_.note("queued", remark);
  run_.record.summary = task::summarise_live(manifest_.contract, run_.record, remark);
  store();
}

void Mirror::note_sent(const std::string& machine) {
  if (!run_.machine.empty()) return;
  run_.machine = machine;
  store();
}

void Mirror::note_record(const task::Record& record) {
  if (run_.record.unreachable && !record.unreachable) events_.note("reachable", "");
  const bool has_run =
      record.ended() ? record.exit_code.has_value() : record.status != task::Status::Queued;
  if (has_run && !std::exchange(has_started_, true))
    events_.started_elsewhere("on " + run_.host, record.started_at);
  if (record.ended()) return;
  if (const bool ready = record.status == task::Status::Ready;
      ready != (run_.record.status == task::Status::Ready)) {
    events_.readiness(ready);
  }
  run_.confirmed = true;
  run_.record = record;
  run_.record.output.clear();
  store();
}

void Mirror::note_unreachable(const std::string& cause) {
  auto known = record();
  if (!std::exchange(known.unreachable, true)) events_.note("unreachable", cause);
  known.summary =
      task::summarise_unreachable(manifest_.contract, known, cause, run_.stop.has_value());
  if (run_.record.unreachable && known.summary == run_.record.summary) return;
  run_.record = std::move(known);
  store();
}

Result<> Mirror::note_stop(const task::Stop& stop) {
  if (run_.stop) return {};
  run_.stop = stop;
  events_.stop(stop);
  return store::store_remote_run(folder_.path(), run_);
}

std::vector<task::Notice::Kind> Mirror::note_notices(const std::string& text) {
  const auto before = folder_.live_notices();
  const auto notices = store::parse_live_notices(text);
  (void)folder_.store_live_notices(notices);
  std::vector<task::Notice::Kind> kinds;
  for (const auto& notice :
       store::notices_after(notices, before.empty() ? 0 : before.back().number))
    kinds.push_back(notice.kind);
  return kinds;
}

Result<> Mirror::store_outcome(task::Record& outcome) {
  PALMS_TRY(outcome_writer_.write(outcome));
  if (outcome.duration >= shortest_synced_remote_run) outcome_writer_.sync();
  return {};
}

task::Record Mirror::unstarted(task::Status status, const std::string& cause) const {
  auto outcome = store::record_outline(manifest_);
  outcome.status = run_.stop ? run_.stop->status : status;
  outcome.stop = run_.stop;
  outcome.summary = task::summarise_end(manifest_.contract, outcome, {.cause = cause});
  return outcome;
}

task::Record Mirror::lost(const std::string& cause) const {
  auto outcome = record();
  outcome.status = task::Status::Lost;
  outcome.unreachable = false;
  outcome.prompt.clear();
  outcome.ports.clear();
  outcome.summary = fmt::format("{} is lost: {}.", task::label_of(manifest_.contract), cause);
  return outcome;
}

}  // namespace palms::remote
