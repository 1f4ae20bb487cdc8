// Supervises one run: feeds what happens to the lifecycle, and carries out what that returns. It
// owns what outlasts an attempt: the place in the queue, the log, the stage and the one outcome.
//
// A run ends in a fixed order: see the exit, deal with what is left of the tree, drain the output,
// write the outcome, tell.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "keeper/attempt/attempt.hpp"
#include "keeper/match_notifier.hpp"
#include "keeper/nested_runs.hpp"
#include "keeper/peers.hpp"
#include "keeper/progress.hpp"
#include "keeper/retries.hpp"
#include "keeper/run_context.hpp"
#include "keeper/staging.hpp"
#include "keeper/start_gate.hpp"
#include "keeper/write_sampler.hpp"
#include "store/events.hpp"
#include "store/outcome_writer.hpp"
#include "task/lifecycle.hpp"

namespace palms::keeper {

class Supervisor {
 public:
  Supervisor(os::Loop& loop, const protocol::Launch& launch, runner::Runner& runner, Peers& peers,
             CallerStreams caller);

  void begin();
  void stop(task::Status status, std::string_view by, std::string_view reason);
  // For a signal to the shell prefix, or its death.
  void stop_for_prefix(const std::string& signal, std::string_view by, std::string_view reason);
  void expect_kill(const protocol::request::ExpectKill& kill);
  void shorten_expected_kill(const std::string& id, Millis window);
  // Returns why the input was not taken, or nothing.
  std::string take_input(const protocol::request::Input& input);
  // A peer has caught up or gone.
  void on_flow();

  // The outcome, or else how the run stands.
  task::Record record() const;
  bool ended() const { return outcome_.has_value(); }
  // Whether the outcome is on disk, or has no folder to go to.
  bool stored() const { return stored_; }
  // Waits until the outcome of a long run would survive a power cut.
  void sync() const;
  bool stuck() const { return run_.runner.report().stuck; }
  // Its stage is being copied, or sbatch has yet to take its job.
  bool is_starting() const;

  const task::Lifecycle& lifecycle() const { return lifecycle_; }
  Attempt* attempt() { return attempt_.get(); }  // null before the first
  Capture& capture() { return capture_; }
  Progress& progress() { return progress_; }
  WriteSampler& write_sampler() { return write_sampler_; }
  store::EventWriter& events() { return events_; }

 private:
  void on_staged(const Result<task::Contract>& contract);
  void start_attempt();
  void on_attempt_event(const task::Event& event);
  bool retry();
  void apply(const task::Event& event);
  void on_output(std::string_view raw, bool errors);
  void on_job_changed();
  void announce();
  void finish_after_nested_runs();
  void finish();
  void store_outcome();
  task::Stop stop_record(task::Status status, std::string_view by, std::string_view reason) const;
  task::Record outline() const;
  std::string waiting_remark() const;

  const protocol::Launch& launch_;
  Peers& peers_;
  CallerStreams caller_;
  std::vector<std::string> secrets_;
  store::RunFolder folder_;
  store::EventWriter events_;
  Capture capture_;
  WriteSampler write_sampler_;
  Progress progress_;
  NoticePublisher notices_;
  MatchNotifier match_notifier_;
  RunContext run_;

  task::Lifecycle lifecycle_;
  StartGate gate_;
  Staging staging_;
  std::unique_ptr<Attempt> attempt_;
  task::Contract contract_;  // as it is run: in its stage, and with its ports
  Retries retries_{launch_.contract};
  os::Timer backoff_{run_.loop};
  bool crash_is_told_ = false;
  std::string job_waiting_;  // as last written down
  NestedRuns nested_;

  store::OutcomeWriter outcome_writer_;
  os::Timer write_again_;
  std::optional<task::Record> outcome_;
  bool stored_ = false;
};

}  // namespace palms::keeper
