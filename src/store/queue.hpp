// A queue with no broker: each run's folder names the run ahead of it, and once the run has
// started, those that were then unfinished. So a walk back never goes past a run that has started.
// Where the chain is broken, the runs' times of arrival give the same order.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "os/process.hpp"
#include "store/index/sqlite.hpp"
#include "store/run_folder.hpp"

namespace palms::store {

using Arrival = decltype(Manifest::created);

// When a run took its place in a queue or, failing that, when its keeper first wrote an event. Runs
// are not always reserved in the order of their creation.
std::optional<Arrival> arrival_of(const RunFolder& folder);

// Inside the transaction that adds the run, and before it is added.
Result<> take_place_in_queue(Sqlite& database, const Home& home, const Manifest& manifest);

// For a rebuild, which cannot know whether the transaction that took this place was committed. The
// run keeps its time of arrival for good, and no longer names a run ahead. False without a place.
bool loosen_place(const RunFolder& folder);

// Whether others may find their way along a queue through this folder.
bool has_place_in_queue(const RunFolder& folder);

struct RunAhead {
  std::string run_id;
  // A LOST run holds its slot while this lives.
  std::optional<os::ProcessId> lost_child;
  // Until its keeper has taken over, its transaction may fail and it may line up again, behind.
  bool tentative = false;
};

class QueueWalk {
 public:
  QueueWalk(Home home, const Manifest& manifest);

  // The nearest unfinished runs ahead, at most `count`. With fewer, those are all of them.
  const std::vector<RunAhead>& nearest(std::size_t count);

  // For a run that is about to start, after nearest() has given all that are unfinished.
  void record_start() const;

 private:
  std::optional<RunAhead> if_unfinished(const std::string& run_id) const;
  void step_back_from(const RunFolder& folder);
  void search_all_folders();

  Home home_;
  RunFolder own_;
  std::string queue_;
  Arrival arrival_;
  Arrival reached_ = Arrival::max();
  std::vector<RunAhead> unfinished_;
  std::deque<std::string> unvisited_;
  bool complete_ = false;  // `unvisited_` has all that may be unfinished
};

}  // namespace palms::store
