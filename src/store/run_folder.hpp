// A run's folder, the one home of its facts. Its lock is held exactly while the run is live.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "os/file.hpp"
#include "store/events.hpp"
#include "store/home.hpp"
#include "store/live_notices.hpp"
#include "store/manifest.hpp"
#include "task/record.hpp"

namespace palms::store {

// Ends the name of a folder that is being removed.
constexpr std::string_view removed_suffix = ".removed";

struct RunProbe {
  enum class As {
    Live,
    Ended,
    Void,  // the folder is gone, or no keeper ever took it over
  };

  As as = As::Void;
  std::optional<task::Record> outcome;  // when Ended
};

class RunFolder {
 public:
  // `run_id` has passed is_run_id.
  RunFolder(const Home& home, std::string_view run_id);

  const std::string& path() const { return path_; }
  const std::string& run_id() const { return run_id_; }

  // Makes the folder with its manifest and the room for its outcome, and returns its lock, taken.
  Result<os::File> create(const Manifest& manifest) const;

  // Only before its keeper has had the launch.
  Result<> replace_manifest(const Manifest& manifest) const;
  // Gone at once for every reader, so that none sees a part of it and calls the run LOST.
  Result<> remove() const;
  void remove_log() const;

  // How the run stands. Whoever finds the lock free and no outcome makes the outcome LOST.
  RunProbe look() const;
  // Whether look() would say Live, without reading the outcome.
  bool is_live() const;
  bool is_locked() const;
  // Whether it has ended and left processes running on purpose, of which some still run.
  bool keeps_processes() const;
  // Whether anything of it may still run: it is live, keeps processes, or is LOST and runs on.
  bool has_processes() const;
  // For a run without processes. If its keeper died before the last one, nobody knows when that
  // ended, and this is when it was first found gone.
  std::optional<WallTime> found_gone() const;
  // Whether a keeper has had it, so that its command may have run.
  bool was_taken_over() const;

  std::optional<Manifest> manifest() const;
  Events events() const;
  // The process of its command, only when that is from this boot and this set of pids.
  std::optional<os::ProcessId> child() const;
  // The same, while it runs. It needs no keeper.
  std::optional<os::ProcessId> living_child() const;
  std::vector<LiveNotice> live_notices() const;
  // The runs that its command has started and waited for. A stop of this run ends them too.
  std::vector<std::string> nested_runs() const;
  Result<> add_nested_run(const std::string& run_id) const;
  // The record of a live run, as far as the folder tells it.
  task::Record live_record() const;

  // For the keeper.
  std::string events_path() const;
  std::string outcome_path() const;
  std::string outcome_draft_path() const;
  Result<> store_live_notices(const std::vector<LiveNotice>& notices) const;

 private:
  std::string file(std::string_view name) const;
  bool is_held() const;
  bool keeper_runs() const;
  std::optional<task::Record> read_outcome() const;
  task::Record lost_record() const;

  std::string run_id_;
  std::string path_;
};

// The form in which an outcome is stored.
std::string dump_outcome(const task::Record& record);

}  // namespace palms::store
