// Every caller's live and recent runs, with what their processes use. It asks no keeper, so one
// that hangs cannot hold it up, and it marks nothing as told or read.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "client/query/lookup.hpp"
#include "os/process.hpp"

namespace palms::client {

struct Load {
  std::int64_t cpu_percent = 0;  // of one core, since the last look or else since the start
  std::uint64_t memory_bytes = 0;
};

struct RunSnapshot {
  task::Record record;  // without `output`
  std::string latest_line;
  std::optional<Load> load;  // of the whole tree, while its command runs
  std::optional<Millis> usual;

  // A LOST run's command may still be there.
  bool stoppable() const { return !record.ended() || load; }
};

class Overview {
 public:
  explicit Overview(Session& session) : session_(session) {}

  // Those that run, newest first; those that wait, oldest first; then the last 50 to have ended.
  Result<std::vector<RunSnapshot>> look();

 private:
  struct Known {
    RunSnapshot snapshot;
    bool usual_sought = false;
    Millis cpu{};
    Millis sampled_at{};  // in the run's own time
  };
  class Processes;

  void update(Known& known, const store::RunFolder& folder, Processes& processes);

  Session& session_;
  std::map<std::string, Known> known_;
};

}  // namespace palms::client
