// The life of a run as one complete table of phases by events. It does no I/O and reads no clock:
// the keeper feeds it what happened and carries out the effect that it returns.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/time.hpp"
#include "task/record.hpp"

namespace palms::task {

// How the command ended, as the system told it.
struct Exit {
  std::int64_t code = 0;
  std::string signal;
  std::string crash;
};

// An announcement that somebody is about to end the run by other means than PALMS.
struct ExpectedKill {
  // The ends that it explains, by what is known of its aim. None explains a success or a crash.
  enum class Scope {
    AnyEnd,       // it is aimed at the command itself, or is a `stop --expect`
    TaskkillEnd,  // as KillEnd, and also the code 1 that `taskkill /F` gives
    KillEnd,      // it is aimed at a process of the run: the signals and codes that a kill gives
    SignalEnd,    // its aim is not known: only death by one of its signals
  };

  std::string id;  // a later expected kill with the same id replaces this one
  Scope scope = Scope::AnyEnd;
  Stop stop;
  Millis until{};                    // on the clock of Exited::at
  std::vector<std::string> signals;  // empty when they are not known
};

// How a job ended that a scheduler ran elsewhere. News of it comes late, so it also says whether a
// stop was its cause.
struct JobEnd {
  std::optional<Exit> exit;      // absent where nobody saw one
  std::optional<Status> status;  // absent where the exit decides
  std::string by;                // the author, for a status whose state is Killed
  std::string cause;
  WallTime at;
  bool follows_stop = false;
};

enum class Phase { Pending, Running, Ready, Stopping, CleaningUp, BackingOff, Ended };

namespace event {
struct Started {};
struct NotStarted {
  Status status;  // StartError or Skipped
  std::string cause;
};
struct BecameReady {};
struct BecameUnready {};
struct StopAsked {
  Stop stop;
};
struct KillExpected {
  ExpectedKill kill;
};
struct Exited {
  Exit exit;
  Millis at;
};
struct TreeGone {};
// The same, for a failed attempt that another is to follow.
struct Retrying {};
// In place of Exited.
struct JobEnded {
  JobEnd end;
  Millis at;
};
}  // namespace event

using Event = std::variant<event::Started, event::NotStarted, event::BecameReady,
                           event::BecameUnready, event::StopAsked, event::KillExpected,
                           event::Exited, event::TreeGone, event::Retrying, event::JobEnded>;

enum class Effect {
  None,
  Announce,       // tell the waiters of the new status
  Note,           // write the expected kill down
  StopTree,       // write the stop down, then signal
  StopQueued,     // write the stop down, then finish
  CleanUp,        // deal with what is left of the tree
  StopLeftovers,  // let nothing that is left finish its work
  BackOff,        // wait, and then make another attempt
  Finish,         // drain the output, write the outcome, tell
};

// All that the verdict needs to know of a run's latest attempt.
struct RunHistory {
  std::optional<event::NotStarted> not_started;
  bool was_ready = false;
  std::optional<Stop> stop;           // the first one, and only if it came before the exit
  std::optional<Stop> expected_kill;  // of an expected kill that covers the exit
  std::optional<Exit> exit;
  std::optional<JobEnd> job_end;
};

class Lifecycle {
 public:
  Effect on(const Event& event);

  Phase phase() const { return phase_; }
  const RunHistory& history() const { return history_; }
  // What is wanted, apart from what is true: the first stop that was asked for, in any phase. It
  // holds also where it came too late to be the cause of the end.
  const std::optional<Stop>& wanted_stop() const { return wanted_stop_; }
  // Queued, Running or Ready.
  Status live_status() const;

  // Brings the end of that expected kill forward. An unknown id changes nothing.
  void shorten_expected_kill(const std::string& id, Millis until);
  // The stop of the newest expected kill that would explain that signal at that time.
  std::optional<Stop> expected_kill_at(Millis time, const std::string& signal) const;

 private:
  void remember(const Event& event);

  Phase phase_ = Phase::Pending;
  RunHistory history_;
  std::optional<Stop> wanted_stop_;
  std::vector<ExpectedKill> expected_kills_;
};

// Whether a kill command could have caused this exit.
bool looks_killed(const Exit& exit);

}  // namespace palms::task
