#include "keeper/supervisor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/text.hpp"
#include "keeper/given_ports.hpp"
#include "keeper/kill_scope.hpp"
#include "keeper/report.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/system.hpp"
#include "output/masker.hpp"

namespace palms::keeper {
namespace {

constexpr Millis outcome_retry{5000};
// Waiting for the disk slows every other start, and a short run is cheap to repeat.
constexpr Millis shortest_synced_run{2000};
constexpr Millis interrupt_window{5000};
constexpr Millis longest_wait_for_nested_runs{15000};
constexpr std::uint64_t most_awaited_output_bytes = std::uint64_t{32} << 20;

}  // namespace

Supervisor::Supervisor(os::Loop& loop, const protocol::Launch& launch, runner::Runner& runner,
                       Peers& peers, CallerStreams caller)
    : launch_(launch),
      peers_(peers),
      caller_(std::move(caller)),
      secrets_(store::secrets_of(launch.contract, launch.secrets)),
      folder_(launch.home, launch.manifest.run_id),
      events_(folder_.events_path()),
      capture_(loop, folder_.path(), launch.contract.output_policy, secrets_,
               [this](std::string_view raw, bool errors) { on_output(raw, errors); }),
      write_sampler_(loop, folder_, runner, [this] { return capture_.count_printed(); }),
      progress_(loop, peers, capture_.digest(), launch.contract.output_policy.stream_to_agent),
      notices_(folder_, events_, peers),
      match_notifier_(loop, launch.contract.notify, capture_, notices_),
      run_{loop, launch, secrets_, runner, capture_, notices_},
      gate_(loop, launch,
            {.on_go = [this] { staging_.enter(); },
             .on_wait =
                 [this] {
                   events_.note("queued", gate_.remark());
                   announce();
                 },
             .on_skip =
                 [this](const std::string& cause) {
                   apply(task::event::NotStarted{task::Status::Skipped, cause});
                 }}),
      staging_(loop, launch, [this](const Result<task::Contract>& staged) { on_staged(staged); }),
      nested_(loop, launch.home, launch.manifest.run_id),
      outcome_writer_(folder_),
      write_again_(loop) {}

void Supervisor::begin() {
  peers_.tell(&Peer::wants_output, protocol::reply::Starting{});
  gate_.begin();
}

void Supervisor::on_staged(const Result<task::Contract>& contract) {
  if (!contract)
    return apply(task::event::NotStarted{task::Status::StartError, contract.error().message});
  contract_ = with_given_ports(*contract, launch_);
  start_attempt();
}

void Supervisor::start_attempt() {
  if (attempt_) {
    attempt_->close();
    capture_.begin_next_attempt();
  }
  attempt_ = std::make_unique<Attempt>(
      run_, retries_.next_contract(contract_),
      Attempt::Handlers{
          .on_forked =
              [this](os::ProcessId child, WallTime at) {
                events_.started({child, os::pid_scope(), at});
                // Where the daemon watches, a change may turn out to be an edit only afterwards.
                if (launch_.contract.guard.mode == task::GuardMode::Journal)
                  write_sampler_.begin(at,
                                       os::exists(os::join(launch_.manifest.workspace, ".git")));
              },
          .on_event = std::bind_front(&Supervisor::on_attempt_event, this),
          .ask_stop = std::bind_front(&Supervisor::stop, this),
          .on_never_ready = [this] { peers_.tell_all(protocol::reply::NeverReady{record()}); },
          .on_stuck = [this] { peers_.tell_all(protocol::reply::Stuck{record()}); },
          .on_job_changed = [this] { on_job_changed(); },
          .on_job_started =
              [this] {
                events_.started_elsewhere("as Slurm job " + run_.runner.report().job->id,
                                          os::wall_now());
                on_job_changed();
              }});
  attempt_->start(std::move(caller_));
}

void Supervisor::on_attempt_event(const task::Event& event) {
  if (std::holds_alternative<task::event::Started>(event)) retries_.note_start();
  if (!std::holds_alternative<task::event::TreeGone>(event) || !retry()) apply(event);
}

// Returns whether another attempt is to follow the one that has just ended.
bool Supervisor::retry() {
  if (contract_.retry.max == 0 || lifecycle_.wanted_stop()) return false;
  attempt_->criteria().close_matches();
  const auto failed = final_record(run_, outline(), lifecycle_.history(), attempt_.get());
  const auto wait = retries_.after(failed);
  if (!wait) return false;
  const bool was_ready = lifecycle_.history().was_ready;
  if (was_ready) events_.readiness(false);
  events_.note("retry",
               fmt::format("in {}, after {}", describe_duration(*wait), name_of(failed.status)));
  // The next attempt must find neither this one's listeners nor its staged writes.
  run_.runner.end_kept_processes(runner::StopManner::Polite);
  backoff_.start(*wait, [this] {
    run_.runner.end_kept_processes(runner::StopManner::Forced);
    staging_.enter();
  });
  apply(task::event::Retrying{});
  crash_is_told_ = crash_is_told_ && !retries_.begins_series();
  // The caller of a server that has never been ready is still waiting for it.
  const bool was_up = failed.until_stopped && (was_ready || !contract_.ready.any());
  if (was_up && !std::exchange(crash_is_told_, true)) notices_.post(restart_notice(failed));
  return true;
}

void Supervisor::apply(const task::Event& event) {
  const auto& history = lifecycle_.history();
  const bool was_ready = lifecycle_.phase() == task::Phase::Ready;
  switch (lifecycle_.on(event)) {
    case task::Effect::None: return;
    case task::Effect::Announce:
      if (was_ready || lifecycle_.phase() == task::Phase::Ready) events_.readiness(!was_ready);
      announce();
      if (was_ready) notices_.post({.kind = task::Notice::Kind::Unready});
      return;
    case task::Effect::Note: {
      const auto& stop = std::get<task::event::KillExpected>(event).kill.stop;
      return events_.note("declared", fmt::format("by {}: {}", stop.by, stop.reason));
    }
    case task::Effect::StopTree:
      events_.stop(*history.stop);
      if (was_ready) announce();
      nested_.stop(*history.stop);
      return attempt_->stop(history.stop->status);
    case task::Effect::StopQueued: events_.stop(*history.stop); return finish();
    case task::Effect::CleanUp:
      if (was_ready) announce();
      return attempt_->clean_up();
    case task::Effect::StopLeftovers: return run_.runner.stop_leftovers();
    case task::Effect::BackOff: return announce();
    case task::Effect::Finish: return finish_after_nested_runs();
  }
}

void Supervisor::on_job_changed() {
  const auto waiting = run_.runner.report().job->waiting;
  if (std::exchange(job_waiting_, waiting) != waiting && !waiting.empty())
    events_.note("queued", waiting);
  announce();
}

bool Supervisor::is_starting() const {
  const auto job = launch_.contract.slurm ? run_.runner.report().job : std::nullopt;
  return staging_.copying() || (job && job->is_being_submitted);
}

void Supervisor::announce() {
  if (launch_.contract.slurm && is_starting()) return;
  peers_.tell_all(protocol::reply::Changed{record()});
}

void Supervisor::stop(task::Status status, std::string_view by, std::string_view reason) {
  run_.runner.collect();  // an exit that came first, though not yet seen, stands
  apply(task::event::StopAsked{stop_record(status, by, reason)});
}

// The prefix stands where the shell would, so an expected kill that hits it has hit the run.
void Supervisor::stop_for_prefix(const std::string& signal, std::string_view by,
                                 std::string_view reason) {
  run_.runner.collect();
  if (const auto& history = lifecycle_.history(); history.stop || history.exit) return;
  if (const auto expected = lifecycle_.expected_kill_at(run_.loop.now(), signal))
    return stop(task::Status::Terminated, expected->by, expected->reason);
  peers_.tell(&Peer::wants_output, protocol::reply::UnexpectedSignal{});
  stop(task::Status::Terminated, by, reason);
}

void Supervisor::expect_kill(const protocol::request::ExpectKill& kill) {
  run_.runner.collect();  // it covers no exit that came before it
  const auto scope = scope_of(kill, launch_, run_.runner.processes());
  if (!scope) return;
  apply(task::event::KillExpected{
      {.id = kill.id,
       .scope = *scope,
       .stop = stop_record(task::Status::Terminated, kill.by, kill.reason),
       .until = run_.loop.now() + kill.window,
       .signals = kill.aim ? kill.aim->signals : std::vector<std::string>()}});
}

void Supervisor::shorten_expected_kill(const std::string& id, Millis window) {
  lifecycle_.shorten_expected_kill(id, run_.loop.now() + window);
}

task::Stop Supervisor::stop_record(task::Status status, std::string_view by,
                                   std::string_view reason) const {
  constexpr std::size_t most_bytes = 1000;
  return {status, clip(by, most_bytes), clip(output::mask(reason, secrets_), most_bytes),
          os::wall_now()};
}

std::string Supervisor::take_input(const protocol::request::Input& input) {
  if (launch_.contract.interactive == task::Interactive::No)
    return R"(it was not started with interactive "pipe" or "pty")";
  if (lifecycle_.phase() == task::Phase::Pending) return "it is still queued";
  // A typed Ctrl-C is a stop on purpose, should the command end by it.
  if (attempt_->streams().has_terminal() && input.bytes.find('\x03') != std::string::npos) {
    expect_kill({.id = "keyboard",
                 .window = interrupt_window,
                 .by = input.by,
                 .reason = "Ctrl-C in its terminal"});
  }
  return attempt_->take_input(input);
}

void Supervisor::on_output(std::string_view raw, bool errors) {
  for (const auto wish : {&Peer::wants_output, &Peer::attached}) {
    if (peers_.any(wish)) peers_.tell(wish, protocol::reply::Output{std::string(raw), errors});
  }
  on_flow();
  progress_.on_output();
  match_notifier_.on_output();
  attempt_->on_output(raw);  // last, since it may end the run
}

void Supervisor::on_flow() {
  capture_.set_paused(peers_.output_is_backed_up());
}

// One may have been started as the signal went round, so the stop is passed on once more.
void Supervisor::finish_after_nested_runs() {
  if (const auto& stop = lifecycle_.history().stop) nested_.stop(*stop);
  nested_.when_ended(longest_wait_for_nested_runs, [this] { finish(); });
}

void Supervisor::finish() {
  gate_.cancel();
  backoff_.stop();
  if (attempt_) attempt_->close();
  // A shell call that succeeded has its output in its own file, and need not wait for the log.
  if (capture_.stop_following() > most_awaited_output_bytes) {
    auto early = final_record(run_, outline(), lifecycle_.history(), attempt_.get());
    if (early.status == task::Status::Success)
      peers_.tell(&Peer::wants_output, protocol::reply::Ended{std::move(early)});
  }
  capture_.finish();
  write_sampler_.store();
  match_notifier_.flush();
  progress_.flush();
  outcome_ = final_record(run_, outline(), lifecycle_.history(), attempt_.get());
  std::erase_if(outcome_->leftovers,
                [&](const task::Leftover& kept) { return nested_.has_ended(kept.run_id); });
  retries_.complete(*outcome_);
  if (retries_.any() && outcome_->status == task::Status::Success)
    outcome_->output = capture_.digest().condense(true);
  // The event tells of the last crash, and so of the series.
  if (crash_is_told_ && !outcome_->stop) notices_.withdraw(task::Notice::Kind::Restarted);
  staging_.close(*outcome_);
  store_outcome();
  peers_.tell_all(protocol::reply::Ended{*outcome_});
}

// Freeing the lock without an outcome would make the run LOST. So while the disk refuses, the
// keeper stays and answers for it.
void Supervisor::store_outcome() {
  const auto written = outcome_writer_.write(*outcome_);
  stored_ = written || written.error().code == Errc::NotFound;
  if (!stored_) write_again_.start(outcome_retry, [this] { store_outcome(); });
}

void Supervisor::sync() const {
  if (outcome_ && outcome_->duration >= shortest_synced_run) outcome_writer_.sync();
}

task::Record Supervisor::record() const {
  if (outcome_) return *outcome_;
  auto record = outline();
  record.status = lifecycle_.live_status();
  record = live_record(run_, std::move(record), attempt_.get(), waiting_remark());
  retries_.complete(record);
  return record;
}

task::Record Supervisor::outline() const {
  auto record = store::record_outline(launch_.manifest);
  record.warnings = launch_.warnings;
  std::ranges::copy(staging_.warnings(), std::back_inserter(record.warnings));
  return record;
}

std::string Supervisor::waiting_remark() const {
  if (lifecycle_.history().stop) return "It is being stopped.";
  if (lifecycle_.phase() == task::Phase::BackingOff) return "It waits to be started again.";
  if (gate_.waiting()) return gate_.remark();
  return staging_.copying() ? "Its stage is being copied." : "";
}

}  // namespace palms::keeper
