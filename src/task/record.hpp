// The run record: one shape for a live run and an ended one, whose record is its completion event.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/json_fwd.hpp"
#include "base/time.hpp"
#include "task/status.hpp"

namespace palms::task {

// Who stopped a run, why and when.
struct Stop {
  Status status = Status::Terminated;  // what the run ends as: a status whose state is Killed
  std::string by;
  std::string reason;
  WallTime at;
};

struct Leftover {
  std::int64_t pid = 0;
  std::string command;
  bool killed = false;
  std::string run_id;  // when it is another run; not stored
};

// A command of a script that exited with a failure.
struct FailedStep {
  std::string command;
  std::int64_t exit_code = 0;

  bool operator==(const FailedStep&) const = default;
};

struct LogInfo {
  std::string path;
  std::uint64_t bytes = 0;
  std::uint64_t lines = 0;
  std::uint64_t dropped_bytes = 0;
};

struct PathList {
  std::uint64_t count = 0;
  std::vector<std::string> paths;  // the first few of `count`
};

struct Conflict {
  // The numbers are stored. Only a journal of format 1 has Suspected.
  enum class Kind { Overwritten, Suspected, Staged, Repaired, Held };

  std::string path;
  Kind kind = Kind::Overwritten;

  bool is_open() const { return kind != Kind::Repaired; }
};

struct Usage {
  Millis cpu{};
  std::uint64_t peak_memory_bytes = 0;
};

struct AttemptResult {
  Status status = Status::Failure;
  std::optional<std::int64_t> exit_code;
  Millis duration{};
};

// What a process was doing when its run seemed to hang.
struct ProcessState {
  std::int64_t pid = 0;
  std::string command;
  std::string state;
  std::string test;  // the one that it was running, where its test runner tells
};

struct HistoryEntry {
  WallTime at;
  std::string event;
  std::string detail;
};

struct Record {
  std::string task_id;
  std::string run_id;
  Status status = Status::Running;
  std::optional<std::int64_t> exit_code;
  std::optional<std::int64_t> shell_exit_code;  // where a step gave another `exit_code`
  std::vector<FailedStep> failed_steps;
  std::string signal;
  int start_error_code = 126;  // as a shell would exit: 127 when the program was not found
  Millis duration{};
  std::string summary;
  std::string output;
  std::optional<Stop> stop;
  std::vector<Leftover> leftovers;
  LogInfo log;
  std::string prompt;
  std::vector<std::string> warnings;
  std::int64_t port = 0;
  std::vector<std::int64_t> ports;
  std::vector<AttemptResult> attempts;
  std::vector<ProcessState> processes;
  std::string host;
  std::string job_id;        // Slurm's
  bool unreachable = false;  // the rest is the last that is known

  // These follow the state of the workspace.
  PathList changed_files;
  std::vector<Conflict> conflicts;  // the open ones first
  std::int64_t last_conflict = 0;   // the journal's number for the newest of them; not shown
  PathList staged;
  std::string next;

  // Shown by `list` and `show`.
  std::string command;
  std::string cwd;
  std::string caller;
  WallTime started_at;
  std::optional<Usage> usage;
  bool until_stopped = false;
  std::vector<HistoryEntry> history;

  // About one reply.
  bool attached = false;
  bool already_seen = false;

  bool ended() const { return has_ended(status); }
  bool has_open_conflict() const { return !conflicts.empty() && conflicts.front().is_open(); }
};

struct Notice {
  enum class Kind {
    Ended,
    Match,
    Prompt,
    Overdue,
    Silent,
    Conflict,
    Unready,
    Failing,
    Warning,
    Restarted,
    Watching
  };

  Kind kind = Kind::Ended;
  Record run;
  std::vector<std::string> lines;  // of a match
  std::uint64_t suppressed = 0;    // matching lines beyond `lines`
};

enum class Detail {
  Event,  // what a caller needs to act on
  Full,   // also the command, folder, caller, start time, usage and history
};

Json to_json(const Record& record, Detail detail);
Json to_json(const Notice& notice);

Json to_json(const std::vector<ProcessState>& processes);
std::vector<ProcessState> processes_from(const Json& json);

// Reads back the stored part of a Detail::Full record. Empty when `json` is not one.
std::optional<Record> record_from(const Json& json);

std::string_view name_of(Conflict::Kind kind);
std::string_view name_of(Notice::Kind kind);
std::optional<Notice::Kind> notice_kind_named(std::string_view name);

// The exit code of `palms run` and `palms wait` for this record.
int exit_code_for(const Record& record);

}  // namespace palms::task
