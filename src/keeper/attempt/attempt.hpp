// One start of a run's command, up to the end of its tree. It is made afresh each time, and changes
// nothing in the contract. It reports what happens, and the supervisor decides what follows.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "keeper/attempt/criteria.hpp"
#include "keeper/attempt/error_watch.hpp"
#include "keeper/attempt/memory_watch.hpp"
#include "keeper/attempt/prompt_detector.hpp"
#include "keeper/attempt/readiness.hpp"
#include "keeper/attempt/streams.hpp"
#include "keeper/attempt/watch_mode.hpp"
#include "keeper/run_context.hpp"
#include "protocol/messages.hpp"
#include "task/lifecycle.hpp"

namespace palms::keeper {

class Attempt {
 public:
  struct Handlers {
    std::function<void(os::ProcessId, WallTime)> on_forked;
    std::function<void(const task::Event&)> on_event;
    Criteria::AskStop ask_stop;
    std::function<void()> on_never_ready;
    std::function<void()> on_stuck;
    std::function<void()> on_job_changed;
    std::function<void()> on_job_started;
  };

  // `contract` is the run's, in its stage if it has one.
  Attempt(const RunContext& run, task::Contract contract, Handlers handlers);

  // Started or NotStarted follows, perhaps from this call.
  void start(CallerStreams caller);
  // `status` is what the run is to end as.
  void stop(task::Status status);
  void clean_up();
  // Once its tree is gone.
  void close();

  // The capture has taken more output.
  void on_output(std::string_view raw);
  // Returns why the input was not taken, or nothing.
  std::string take_input(const protocol::request::Input& input);

  Streams& streams() { return streams_; }
  PromptDetector& prompts() { return prompts_; }
  const PromptDetector& prompts() const { return prompts_; }
  Criteria& criteria() { return criteria_; }
  const Criteria& criteria() const { return criteria_; }
  const Readiness& readiness() const { return readiness_; }

  const std::optional<WallTime>& started_at() const { return started_at_; }
  Millis duration() const { return exited_.value_or(run_.loop.now()) - started_; }
  const std::vector<task::ProcessState>& processes_at_deadline() const { return at_deadline_; }
  bool is_in_watch_mode() const { return watch_mode_.found(); }
  bool program_missing() const { return program_missing_; }

 private:
  void start_command();
  runner::Runner::Handlers runner_handlers();
  void add_job_handlers(runner::Runner::Handlers& handlers);
  void stop_watching();

  RunContext run_;
  const task::Contract contract_;
  Handlers handlers_;
  CallerStreams caller_;
  Streams streams_;
  Criteria criteria_;
  PromptDetector prompts_;
  Readiness readiness_;
  ErrorWatch errors_;
  MemoryWatch memory_;
  WatchModeDetector watch_mode_;

  std::optional<WallTime> started_at_;
  Millis started_{};  // on the loop's clock, like `exited_`
  std::optional<Millis> exited_;
  std::vector<task::ProcessState> at_deadline_;
  bool program_missing_ = false;
  bool watching_ = true;
};

}  // namespace palms::keeper
