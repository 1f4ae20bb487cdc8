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
struct News {
  std::map<std::string, FileTime> reports;  // each path, and when it was last reported
  bool overflow = false;
  std::vector<std::string> started;
  std::vector<std::string> ended;

  bool empty() const { return reports.empty() && !overflow && started.empty() && ended.empty(); }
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

  Tracker(const store::Home& home, Tree::Setting setting, Copies& copies);

  // The first step has a started run, and takes the baseline.
  std::vector<Finished> step(News news);
  // When a step is needed though there is no news, on the clock of os::awake_now.
  std::optional<Millis> due() const;
  Status status() const;

 private:
  struct Pending {
    Look look;
    Millis since{};
  };

  void start(const std::string& run_id);
  void take_baseline();
  void postpone(Look look);
  Millis patience() const;
  std::vector<Look> take_pending(const std::function<bool(const Pending&)>& wanted);
  void examine(std::vector<Look> looks, bool last_look);
  void record(const std::vector<Difference>& differences, bool last_look);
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
  std::optional<Millis> next_look_;
  std::vector<Difference> early_;  // found by the first survey, and made since a run started
  std::vector<std::string> ending_;
  Millis ending_at_{};
};

// The main database, for a thread of the daemon. Unlike State::open it makes no state folder.
store::State main_database(const store::Home& home);

}  // namespace palms::guard::daemon
