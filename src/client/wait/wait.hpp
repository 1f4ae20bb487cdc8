// Waits for runs without polling. The end of a wait never ends a run.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "client/reply.hpp"

namespace palms::client {

struct Progress {
  std::string run_id;
  task::Status status = task::Status::Running;
  Millis elapsed{};
  std::string latest_line;
  std::string text;  // with stream_to_agent, the lines since the last report, bounded
};

struct WaitOptions {
  enum class Until {
    End,
    Ready,  // started or queued; with `ready` in the contract, ready or ended
    Up,     // for a server, as Ready but never queued; for any other run, as End
  };

  Until until = Until::End;
  std::optional<Millis> timeout;   // 0 returns at once, though never before a new run has started
  bool any = false;                // the first run that is done ends the wait
  bool until_notice = false;       // a notice from one of the runs ends the wait
  std::string pattern;             // so does a matching line that this caller has not read
  bool omits_seen_output = false;  // the lines that earlier replies have shown this caller

  // SIGTERM and SIGHUP end the wait. SIGINT stops the run under `run`, and ends any other wait.
  // For a process with one session.
  bool handle_signals = false;

  // Called at the start and then at most five times a second, when there is new output.
  std::function<void(const Progress&)> on_progress;
};

// A record for each id, which is a run_id or a task_id.
Result<Reply> wait(Session& session, const std::vector<std::string>& ids,
                   const WaitOptions& options);

}  // namespace palms::client
