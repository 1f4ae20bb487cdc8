// Walks a workspace and finds the files that differ from the baseline. It keeps a watch on each
// folder that git does not ignore, set before the folder is listed, so that no change falls
// between.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "guard/daemon/baseline.hpp"
#include "guard/daemon/repository.hpp"
#include "os/watcher.hpp"

namespace palms::guard::daemon {

// A path to look at, with all that is below it.
struct Look {
  std::string path;
  FileTime not_before;     // of a change there, for files that keep their dates, as in a moved tree
  FileTime reported_at;    // by the watcher, if it was
  bool new_rules = false;  // what is ignored there must be asked afresh

  bool reported() const { return reported_at != FileTime(); }
};

struct Difference {
  std::string path;
  FileTime at;
  bool gone = false;
};

class Tree {
 public:
  struct Setting {
    std::string root;
    std::string state_folder;  // left out, where it lies inside
    std::size_t most_watches = 0;
    Result<os::Watcher*> watcher;
    const std::atomic<bool>* abandoned = nullptr;
  };

  Tree(Setting setting, Baseline& baseline) : setting_(std::move(setting)), baseline_(baseline) {}

  std::string absolute(const std::string& path) const;

  // Fills the baseline from the indexes on its way. It fails when git cannot read the repository.
  Result<std::vector<Difference>> first_survey();
  std::vector<Difference> survey(std::vector<Look> looks);

  // What no watch reports: folders that have none, and ignore rules from outside the tree.
  std::vector<Look> blind_spots(bool with_unwatched);
  // Whether a report of this path can be dropped, as of a file that was lately found ignored.
  bool is_known_ignored(const std::string& path) const;
  const Repository& repository_of(const std::string& path) const;

  std::size_t watched_folders() const { return folders_.size() - unwatched_.size(); }
  bool fully_watched() const { return unwatched_.empty(); }
  // What has not been covered since the last call, as warnings.
  std::vector<std::string> take_gaps();

 private:
  struct Found {
    Look look;
    os::FileInfo info;
  };
  struct Wave {
    std::vector<Look> next;
    std::map<std::string, std::vector<Found>> doubtful;  // by repository: they may be ignored
    std::vector<Difference> differences;
  };

  void visit(Look look, Wave& wave);
  void sift(const std::string& top, const std::vector<Found>& doubtful, Wave& wave);
  void admit(const Found& found, Wave& wave);
  void enter(const Found& found, Wave& wave);
  void watch(const std::string& folder);
  bool find_repository(const std::string& folder);
  Result<> add_repository(const std::string& folder);
  std::vector<std::string> leave(const std::string& folder);
  bool is_surely_covered(const Look& look, bool is_folder);
  Difference vanished(const std::string& path, const Look& look) const;
  const std::string& top_of(const std::string& path) const;

  Setting setting_;
  Baseline& baseline_;
  bool cold_ = true;
  std::map<std::string, Repository> repositories_;  // by top folder
  std::set<std::string, std::less<>> folders_;
  std::set<std::string> unwatched_;
  std::string why_unwatched_;
  std::set<std::string> ignored_files_;  // a bounded cache
  std::set<std::string> gaps_;
};

}  // namespace palms::guard::daemon
