// Follows one workspace through its runs: it holds the watcher's reports until they have settled,
// and says what changed during a run. It blocks on the disk and on git, so it has its own thread.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "guard/daemon/baseline.hpp"
#include "guard/daemon/recorder.hpp"
#include "guard/daemon/tree.hpp"
#include "guard/journal/journal.hpp"
#include "store/index/state.hpp"

namespace palms::guard::daemon {

// What has happened since the tracker's last step.
struct Events {
  std::map<std::string, std::pair<FileTime, FileTime>> reports;  // when first and last, by path
  bool overflow = false;
  std::vector<std::string> started;
  std::vector<std::string> ended;
  std::vector<std::string> kept;  // they have ended, and still have processes

  bool empty() const {
    return reports.empty() && !overflow && started.empty() && ended.empty() && kept.empty();
  }
};

struct Finished {
  std::string run_id;
  task::PathList changes;
};

class Tracker {
 public:
  enum class Stage { Cold, Ready, Failed };

  struct Status {
    Stage stage = Stage::Cold;
    bool at_rest = false;  // a run during which nothing is reported need not be told of
    std::size_t files = 0;
    std::size_t folders = 0;
  };

  Tracker(const store::Home& home, Tree::Options options);

  // The first step has a started run, and takes the baseline.
  std::vector<Finished> step(Events events);
  // When a step is needed though there is no event, on the clock of os::awake_now.
  std::optional<Millis> due() const;
  Status status() const;

 private:
  struct Pending {
    ScanRequest request;
    Millis since{};
  };

  void start(const std::string& run_id);
  void take_baseline();
  void postpone(ScanRequest request);
  Millis settling_time() const;
  std::vector<ScanRequest> take_pending(const std::function<bool(const Pending&)>& wanted);
  void examine(std::vector<ScanRequest> requests, bool at_end);
  void record(const std::vector<Difference>& differences, bool at_end);
  void recheck_when_due();
  std::vector<Finished> finish();

  store::State runs_database_;
  Journal journal_;
  Baseline baseline_;
  const std::atomic<bool>& abandoned_;
  Tree tree_;
  WatchedRuns runs_;
  Recorder recorder_{tree_, baseline_, journal_, runs_};
  Stage stage_ = Stage::Cold;
  std::string failure_;
  std::map<std::string, Pending> pending_;
  std::optional<Millis> next_scan_;
  std::optional<Millis> next_recheck_;
  std::vector<Difference> early_;  // found by the first scan, and made since a run started
  std::vector<std::string> ending_;
  Millis ending_at_{};
};

// The main database, for a thread of the daemon. Unlike State::open it makes no state folder.
store::State main_database(const store::Home& home);

}  // namespace palms::guard::daemon
