// Supervises one run: feeds what happens to the lifecycle, and carries out what that returns.
//
// A run ends in a fixed order: see the exit, deal with what is left of the tree, drain the output,
// write the outcome, tell, free the lock.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "keeper/attempt/criteria.hpp"
#include "keeper/attempt/input.hpp"
#include "keeper/attempt/prompt_detector.hpp"
#include "keeper/attempt/readiness.hpp"
#include "keeper/capture.hpp"
#include "keeper/match_notifier.hpp"
#include "keeper/notice_publisher.hpp"
#include "keeper/peers.hpp"
#include "keeper/progress.hpp"
#include "keeper/staging.hpp"
#include "keeper/start_gate.hpp"
#include "os/endpoint.hpp"
#include "os/process_tree.hpp"
#include "protocol/launch.hpp"
#include "runner/local/tree_killer.hpp"
#include "store/outcome_writer.hpp"
#include "store/quiet.hpp"
#include "store/run_folder.hpp"
#include "task/lifecycle.hpp"

namespace palms::keeper {

// The files of protocol::Passed that outlast the launch.
struct Inherited {
  os::File lock;
  os::File endpoint;
  os::File permit;
  os::File lifeline;
  os::File input;
  os::File output;
  os::File errors;
  os::File quiet_marks;
};

class Keeper {
 public:
  Keeper(os::Loop& loop, Peers& peers, protocol::Launch launch, Inherited inherited);

  void begin();
  void on_message(Peer& peer, const Json& message);
  void on_flow();

  // Whether the outcome is stored, or never can be.
  bool finished() const { return finished_; }
  // After that: lets the waiters take the event, frees the lock, and stays for kept processes.
  void leave();

 private:
  // keeper.cpp: the lifecycle
  void await_permit();
  void apply(const task::Event& event);
  void ask_stop(task::Status status, std::string_view by, std::string_view reason);
  void on_caller_gone();
  void stop_tree();
  void stop_watching();
  void finish();
  void store_outcome();

  // start.cpp
  void start_command(const Result<>& staged);
  Result<> connect_streams(os::Program& program, std::vector<os::File>& childs_ends);
  Result<> connect_terminal(os::Program& program);
  void on_output(std::string_view raw, bool errors);
  void on_exit(const os::Exit& exit);

  // requests.cpp
  void declare(const Json& message);
  void seek(Peer& peer, const std::string& pattern);
  std::string take_input(const Json& message);
  void stop_for_prefix(std::string_view by, std::string_view reason);
  task::Stop stop_record(task::Status status, std::string_view by, std::string_view reason) const;
  Json news(const char* op) const;

  // report.cpp
  task::Record outline() const;
  std::string remark() const;
  task::Record live_record() const;
  void add_warnings(task::Record& record) const;
  task::Record final_record() const;

  os::Loop& loop_;
  Peers& peers_;
  protocol::Launch launch_;
  Inherited inherited_;
  std::vector<std::string> secrets_;
  store::RunFolder folder_;
  store::EventWriter events_;
  task::Lifecycle lifecycle_;
  os::ProcessTree tree_;
  Capture capture_;
  Input input_;
  Progress progress_;
  store::QuietMark quiet_;
  NoticePublisher notices_;
  Criteria criteria_;
  MatchNotifier notifier_;
  PromptDetector prompts_;
  Readiness readiness_;
  HelperCommand stop_command_;
  runner::TreeKiller killer_;
  Staging staging_;
  StartGate gate_;
  os::Timer retry_;
  os::Timer soon_after_start_{loop_};
  store::OutcomeWriter outcome_writer_;
  std::optional<os::Listener> listener_;
  std::optional<os::Stream> lifeline_;
  std::unique_ptr<os::Pty> terminal_;

  std::int64_t seq_ = 0;
  std::optional<WallTime> started_at_;
  Millis started_{};  // on the awake clock, like `exited_`
  std::optional<Millis> exited_;
  bool program_missing_ = false;
  std::optional<std::uint64_t> memory_kills_at_start_;
  std::optional<task::Record> outcome_;
  bool finished_ = false;
};

}  // namespace palms::keeper
