// Where a run's command is carried out. The keeper decides what happens and when; a runner knows
// how to start, watch and end the work in its kind of place.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "os/file.hpp"
#include "os/process.hpp"
#include "os/pty.hpp"
#include "task/contract.hpp"
#include "task/lifecycle.hpp"
#include "task/record.hpp"
#include "task/step_judge.hpp"
#include "task/verdict.hpp"

namespace palms::runner {

// The command's ends of its standard streams. They are closed once start() has returned.
struct Streams {
  const os::File* input = nullptr;  // null: empty
  const os::File* output = nullptr;
  const os::File* errors = nullptr;
  const os::Pty* terminal = nullptr;  // in place of all three
};

// Of a command that a scheduler starts later and elsewhere.
struct JobReport {
  std::string id;
  bool is_being_submitted = false;
  std::string waiting;  // a sentence on why, while it is queued
  std::string remark;
  std::optional<WallTime> started_at;
  Millis running_time{};
  // From its outcome. The patterns there have seen all of the last start's output, and unmasked.
  std::optional<task::PatternMatches> matches;
  std::vector<task::ProcessState> processes;  // at its deadline
  bool program_missing = false;
};

// What a runner knows of the latest command, besides its exit.
struct Report {
  task::Usage usage;
  std::vector<task::Leftover> leftovers;
  std::uint64_t killed_leftovers = 0;
  std::vector<std::string> stopped_names;  // of the processes that a stop found
  std::vector<std::string> warnings;
  task::StepVerdict steps;
  std::optional<std::int64_t> shell_exit_code;  // where `on_exit` got a step's code in its place
  bool stuck = false;                           // a stop cannot end the command
  bool out_of_memory = false;  // the system killed something for lack of memory while it ran
  std::optional<JobReport> job;
};

enum class StopManner {
  Polite,
  AfterTraceback,  // runtimes that can print where they are get a moment for that
  Forced,
};

// A script that runs beside the command, such as ready.command. Destroying this kills it.
class Helper {
 public:
  // `trouble` is empty when the script exited 0. It holds unmasked output.
  using OnDone = std::function<void(const std::string& trouble)>;

  virtual ~Helper() = default;
};

// Carries out one command at a time. The next may start after `on_gone`.
class Runner {
 public:
  struct Handlers {
    std::function<void(os::ProcessId)> on_forked;  // the command runs once this has returned
    std::function<void(const task::Exit&)> on_exit;
    // A job has these in place of those two, and of its streams.
    std::function<void()> on_job_changed;  // in its report
    std::function<void()> on_job_started;
    std::function<void()> on_job_requeued;
    std::function<void(std::string_view)> on_job_output;
    std::function<void(const task::JobEnd&)> on_job_end;

    std::function<void()> before_ending_leftovers;
    std::function<void()> on_stuck;
    std::function<void()> on_gone;  // after clean_up(): the rest of the tree is dealt with
    // What the work prints into a closing `| tail`. An empty piece ends each copy.
    std::function<void(std::string_view)> on_copy;
    std::function<void()> end_input;  // a stop would otherwise wait for an answer
  };

  virtual ~Runner() = default;

  // Errc::NotFound means that the program is missing.
  virtual Result<> start(const task::Contract& contract, const Streams& streams,
                         Handlers handlers) = 0;
  // Calls `on_exit` now for an exit that has happened, and that the loop has not yet come to.
  virtual void collect() = 0;
  // Ends the command and all that it started, as the contract says.
  virtual void stop(StopManner manner) = 0;
  // After `on_exit`: deals with what has outlived the command.
  virtual void clean_up() = 0;
  // During that: nothing is to be waited for any longer.
  virtual void stop_leftovers() = 0;
  // After `on_gone`: whether processes that the contract keeps still run.
  virtual bool keeps_processes() const = 0;
  // Signals those, and waits for nothing.
  virtual void end_kept_processes(StopManner manner) = 0;

  // In the contract's folder and environment. It is killed at the limit. `on_done` comes once.
  virtual std::unique_ptr<Helper> run_helper(const task::Contract& contract,
                                             const std::string& script, Millis limit,
                                             Helper::OnDone on_done) = 0;
  // Those on this machine, each parent before its children.
  virtual std::vector<os::Process> processes() const = 0;
  // As os::ProcessTree's, for the files of this machine.
  virtual std::optional<std::int64_t> bytes_written(std::uint64_t /*output_bytes*/) const {
    return std::nullopt;
  }
  // Without shared helpers and other runs.
  virtual std::vector<os::Process> own_processes() const { return processes(); }
  // What those are doing. It may take a moment.
  virtual std::vector<task::ProcessState> process_states() const { return {}; }
  virtual Report report() const = 0;
};

}  // namespace palms::runner
