// Holds a run back until its `after` runs have succeeded or are ready, and its queue has a slot.
// It watches only the runs that it waits for.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "os/exit_watch.hpp"
#include "os/watcher.hpp"
#include "protocol/launch.hpp"
#include "protocol/link.hpp"
#include "store/queue.hpp"

namespace palms::keeper {

class StartGate {
 public:
  struct Handlers {
    std::function<void()> on_go;
    std::function<void()> on_wait;  // once, when it is known that the run cannot start yet
    std::function<void(const std::string& cause)> on_skip;
  };

  // `on_go` or `on_skip` comes, once; perhaps from begin(). Nothing comes after cancel().
  StartGate(os::Loop& loop, const protocol::Launch& launch, Handlers handlers);
  void begin();
  void cancel();

  bool waiting() const { return !over_; }
  // A sentence on what it waits for.
  const std::string& remark() const { return remark_; }

 private:
  struct Watch {
    std::unique_ptr<protocol::Link> link;
    std::unique_ptr<os::ExitWatch> lost_child;
  };

  std::unique_ptr<protocol::Link> link_to(const std::string& run_id);
  void look_soon();
  void look();
  bool prerequisites_met();
  std::string obstacle_in(const protocol::Link& link, std::vector<std::string>& unmet);
  void watch_stage(const store::RunFolder& folder);
  bool slot_free();

  os::Loop& loop_;
  const protocol::Launch& launch_;
  Handlers handlers_;
  os::Timer soon_;
  std::vector<std::unique_ptr<protocol::Link>> prerequisites_;
  std::optional<store::QueueWalk> walk_;
  std::map<std::string, Watch> ahead_;
  std::map<std::string, std::unique_ptr<os::Watcher>> stages_;
  std::string remark_;
  bool told_of_wait_ = false;
  bool over_ = false;
};

}  // namespace palms::keeper
