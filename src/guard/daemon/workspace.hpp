// A watched workspace, as the daemon's loop sees it. The loop only passes reports on to the
// tracker's thread, so nothing here waits for the disk or for git.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "guard/daemon/tracker.hpp"
#include "os/loop.hpp"
#include "os/watcher.hpp"

namespace palms::guard::daemon {

class Workspace {
 public:
  struct Context {
    os::Loop& loop;
    const store::Home& home;
    // Both run on the loop. The second may destroy workspaces that have stopped.
    std::function<void(const Finished&)> on_finished;
    std::function<void()> on_stopped;
  };

  Workspace(const Context& context, std::string root);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();  // waits for its thread, unless it has stopped

  const std::string& root() const { return root_; }
  Tracker::Status status();
  // Whether its baseline is of no use to a new run: git failed, or the folder was replaced.
  bool is_outdated();

  void start_run(const std::string& run_id);
  // The run's changes, when they are known at once. Otherwise they come through `on_finished`.
  std::optional<task::PathList> end_run(const std::string& run_id);
  // For a run that has ended, until its processes are gone.
  void keep_watching(const std::string& run_id);

  void abandon();
  bool stopped() const { return stopped_; }

 private:
  void post(const std::function<void(Events&)>& add);
  void report(std::string path);
  void deliver();
  void work(Tree::Options options);
  std::optional<Events> await_events(const Tracker& tracker, std::vector<Finished> finished);

  const Context& context_;
  std::string root_;
  std::string identity_;
  Result<std::unique_ptr<os::Watcher>> watcher_;
  os::Waker waker_;
  // Runs since whose start nothing was reported. The usual short run never wakes the tracker.
  std::vector<std::string> unposted_;

  std::mutex mutex_;  // for the three members after it
  Events events_;
  std::vector<Finished> finished_;
  Tracker::Status status_;
  std::condition_variable has_events_;
  std::atomic<bool> abandoned_ = false;
  std::atomic<bool> stopped_ = false;
  std::thread thread_;
};

}  // namespace palms::guard::daemon
