// Watches a running command for what its contract cares about: its patterns and its clocks.
#pragma once

#include <functional>
#include <string>

#include "keeper/capture.hpp"
#include "keeper/notice_publisher.hpp"
#include "keeper/run_context.hpp"
#include "os/loop.hpp"
#include "task/contract.hpp"
#include "task/verdict.hpp"

namespace palms::keeper {

class Criteria {
 public:
  using AskStop =
      std::function<void(task::Status status, std::string_view by, std::string_view reason)>;

  // `contract` outlives this.
  Criteria(const RunContext& run, const task::Contract& contract, AskStop ask_stop);

  void start_clocks();
  void stop_clocks();
  void on_output();
  // PALMS is about to end the leftovers, and what they say to that is not the command's verdict.
  void close_matches();

  const task::PatternMatches& matches() const { return matches_; }
  // A sentence for the summary of a live run, or nothing.
  std::string remark() const;

 private:
  void on_deadline();
  void check_silence();

  os::Loop& loop_;
  const task::ExitCriteria& criteria_;
  std::optional<Millis> runs_deadline_;  // of all attempts together
  Millis deadline_slack_;
  const runner::Runner& runner_;
  Capture& capture_;
  NoticePublisher& notices_;
  AskStop ask_stop_;
  Capture::Watch success_watch_;
  Capture::Watch failure_watch_;
  Capture::Watch stop_watch_;
  os::Timer deadline_;
  os::Timer silence_;
  Millis last_output_{};
  bool closed_ = false;
  bool overdue_ = false;
  task::PatternMatches matches_;
  std::string stop_reason_;  // set from inside the digest, and acted on after it
};

}  // namespace palms::keeper
