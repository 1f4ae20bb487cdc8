// Takes changed files into the baseline and the journal. Where a run was live at the change, the
// journal judges it, and it counts among that run's changed files.
#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "guard/daemon/baseline.hpp"
#include "guard/daemon/tree.hpp"
#include "guard/journal/journal.hpp"
#include "store/run_folder.hpp"

namespace palms::guard::daemon {

// How long a version must have stood before it is read.
constexpr Millis settling_period{40};

struct WatchedRun {
  struct Change {
    FileTime at;
    bool created = false;
  };

  store::RunFolder folder;
  FileTime start;
  bool ended = false;  // and it still has processes
  std::map<std::string, Change> changed;
  std::set<std::string> first_seen_late;  // they changed before the baseline had read them
  std::set<std::string> gaps;             // as noted so far

  void note_gap(const std::string& warning);
  task::PathList changed_files() const;
};

using WatchedRuns = std::map<std::string, WatchedRun>;

class Recorder {
 public:
  Recorder(Tree& tree, Baseline& baseline, Journal& journal, WatchedRuns& runs)
      : tree_(tree), baseline_(baseline), journal_(journal), runs_(runs) {}

  // A file that may be half written is left for later, unless a run's end waits for it.
  void take(const Difference& difference, bool at_end);
  // For a file as it was before any run.
  void take_copy(const std::string& path, Snapshot snapshot);
  // Finishes what was taken, and returns what was left for later.
  std::vector<Difference> flush();

  bool concerns_a_run(FileTime at) const;

  // Set when the journal has a file to check again.
  bool wants_recheck = false;

 private:
  void take_uncopied(const Difference& difference, std::string_view cause);
  void add_to_batch(const Difference& difference, FileChange change);
  void record_batch();
  void recall_previous();
  void note_unknown_past(const Difference& difference, const KnownFile& known);
  void count_change(const Difference& difference);
  void note_gap(const Difference& difference, std::string_view cause);

  Tree& tree_;
  Baseline& baseline_;
  Journal& journal_;
  WatchedRuns& runs_;
  std::vector<Difference> differences_;
  std::vector<FileChange> batch_;  // one for each of those
  std::size_t batch_bytes_ = 0;
  std::vector<Difference> unsettled_;
};

}  // namespace palms::guard::daemon
