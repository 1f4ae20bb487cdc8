// Ends a run's tree: politely, then by force, and never waiting without a bound.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "os/loop.hpp"
#include "os/process_tree.hpp"
#include "runner/local/filter_watch.hpp"
#include "runner/local/process_classifier.hpp"
#include "runner/runner.hpp"
#include "task/contract.hpp"

namespace palms::runner {

class TreeKiller {
 public:
  struct Handlers {
    std::function<void()> on_gone;   // the command has exited, and the rest is dealt with
    std::function<void()> on_stuck;  // the command itself cannot be ended
    std::function<void()> before_ending_leftovers;
    // What of the run still runs: just before `on_gone`, and then each time that one has ended.
    std::function<void(const std::vector<os::Process>&)> on_kept;
  };

  TreeKiller(os::Loop& loop, os::ProcessTree& tree, const task::Contract& contract,
             ProcessClassifier classifier, Handlers handlers);

  // `input_pipe` is that of the command's own standard input, as os::pipe_of names it.
  void set_child(os::ProcessId child, std::uint64_t input_pipe);

  // Starts the grace period of a stop, in which nothing is signalled before stop() is called,
  // unless it is forced.
  void prepare_stop(StopManner manner);
  // Stops the whole tree.
  void stop();
  // The command has exited. Unless a stop is under way, `settle` gives what outlives it a moment
  // to end by itself.
  void after_exit(bool settle);
  // Waits no longer for filters to finish.
  void stop_draining();
  // Signals what the contract has kept past the command's exit.
  void end_kept(StopManner manner);
  // Some process of the tree has ended.
  void look_again();

  std::vector<os::Process> own_processes() { return classifier_.take(tree_.members(), child_).own; }
  const ProcessClassifier& classifier() const { return classifier_; }
  bool stuck() const { return stage_ == Stage::Stuck; }
  const std::vector<task::Leftover>& leftovers() const { return leftovers_; }
  std::uint64_t killed_leftovers() const { return killed_leftovers_; }
  // Of the processes that a stop found.
  const std::vector<std::string>& stopped_names() const { return stopped_names_; }
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  enum class Stage { Idle, Settling, Draining, Preparing, Polite, Forcing, Stuck, Done };

  ClassifiedProcesses classify();
  void drain();
  void end_leftovers();
  void begin_grace();
  bool ask_for_tracebacks(const ClassifiedProcesses& found);
  void signal_politely(const ClassifiedProcesses& found);
  void signal_orphans(const ClassifiedProcesses& found);
  void mark(const os::Process& process);
  void force();
  void give_up(const ClassifiedProcesses& found, std::string_view why);
  void finish(const ClassifiedProcesses& found);
  void list(task::Leftover leftover);

  os::ProcessTree& tree_;
  const task::Contract& contract_;
  ProcessClassifier classifier_;
  Handlers handlers_;
  os::Loop& loop_;
  os::Timer timer_;
  os::Timer traceback_timer_{loop_};
  FilterWatch filters_;
  os::ProcessId child_;
  Stage stage_ = Stage::Idle;
  StopManner manner_ = StopManner::Polite;
  bool stopping_ = false;
  bool exited_ = false;
  bool keeps_ = false;
  bool may_drain_ = true;
  Millis give_up_at_{};
  std::vector<task::Leftover> leftovers_;
  std::uint64_t killed_leftovers_ = 0;
  std::vector<std::string> stopped_names_;
  std::vector<std::string> warnings_;
  std::string cut_off_;  // the warning of a filter that did not finish
};

}  // namespace palms::runner
