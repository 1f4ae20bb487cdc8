// Answers callers, and knows which runs are watched in which workspace.
#pragma once

#include <cstddef>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "guard/daemon/workspace.hpp"
#include "protocol/channel.hpp"
#include "protocol/link.hpp"

namespace palms::guard::daemon {

class Server {
 public:
  Server(os::Loop& loop, store::Home home);

  void add_peer(os::File socket);
  // It was asked to stop, or has long been idle.
  bool done() const { return done_; }
  // After a suspension, during which versions may have come and gone.
  void resume();
  // Marks the gap in each run that is still watched, and tells the trackers to stop.
  void leave();

 private:
  using Peer = std::shared_ptr<protocol::Channel>;
  // Hears of a run's end from its keeper, or of the keeper's death.
  struct RunEnd {
    explicit RunEnd(os::Loop& loop) : timer(loop) {}

    os::Timer timer;
    std::optional<protocol::Link> link;
  };
  struct Run {
    Workspace* workspace = nullptr;
    std::unique_ptr<RunEnd> end;  // none once it has ended
    std::vector<std::weak_ptr<protocol::Channel>> waiters;
  };

  void on_request(const Peer& peer, const Request& request);
  void watch(const std::string& run_id, const std::string& root);
  void await_end(const std::string& run_id, RunEnd& run_end);
  void catch_up(const Peer& peer, const std::string& run_id);
  void end(const std::string& run_id);
  void finish(const Finished& finished);
  void adopt_runs();
  Workspace& workspace_at(const std::string& root);
  void retire_workspaces(std::size_t most_kept);
  std::size_t runs_in(const Workspace& workspace) const;
  void forget_finished_runs();
  void await_idleness();
  Status status();

  os::Loop& loop_;
  store::Home home_;
  WallTime started_;
  std::optional<WallTime> resumed_;
  store::State database_;
  Workspace::Context context_;
  std::set<Peer> peers_;
  std::list<Workspace> workspaces_;  // the one last used first
  std::list<Workspace> retired_;     // until their threads have stopped
  std::map<std::string, Run> runs_;
  std::map<std::string, Workspace*> kept_;  // runs that had processes left at their end
  os::Timer adoption_;
  os::Timer idleness_;
  Millis idle_limit_;
  bool done_ = false;
};

}  // namespace palms::guard::daemon
