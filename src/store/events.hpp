// A run's events: one JSON object a line, appended by its keeper before it acts on them.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_fwd.hpp"
#include "os/file.hpp"
#include "os/process.hpp"
#include "task/record.hpp"

namespace palms::store {

struct ProcessStart {
  os::ProcessId child;
  std::string realm;
  WallTime at;
};

struct Joined {
  std::string caller;
  std::string request_id;
};

struct Events {
  std::optional<ProcessStart> start;
  bool ready = false;
  std::vector<Joined> joined;
  std::vector<task::HistoryEntry> history;
};

// Skips lines that are torn or damaged.
Events parse_events(std::string_view text);

// A write that fails is dropped: a full disk must not keep a run from being started or stopped.
class EventWriter {
 public:
  explicit EventWriter(const std::string& path);

  // Whether the file exists, which is how readers know that a keeper took the run over.
  explicit operator bool() const { return static_cast<bool>(file_); }

  void started(const ProcessStart& start);
  void started_elsewhere(std::string_view detail, WallTime at);
  void readiness(bool ready);
  void stop(const task::Stop& stop);
  // These two can be repeated without end, so only the first thousand are kept.
  void joined(const Joined& joined);
  void note(std::string_view event, std::string_view detail);

 private:
  void append(std::string_view event, std::string_view detail, WallTime at, const Json& facts);

  os::File file_;
  std::size_t repeatable_ = 0;
};

}  // namespace palms::store
