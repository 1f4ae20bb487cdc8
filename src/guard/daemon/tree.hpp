// Finds the files of a workspace that differ from the baseline. It keeps a watch on each folder
// that git does not ignore, set before the folder is listed, so that no change falls between.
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
#include "guard/workspace/scanner.hpp"
#include "os/watcher.hpp"

namespace palms::guard::daemon {

// A path to scan, with all that is below it.
struct ScanRequest {
  std::string path;
  FileTime not_before;   // of a change there, for files that keep their dates, as in a moved tree
  FileTime reported_at;  // by the watcher, if it was
  FileTime first_reported;  // since it was last scanned

  bool reported() const { return reported_at != FileTime(); }
};

struct Difference {
  std::string path;
  FileTime at;
  bool gone = false;
  FileTime first_reported;
};

class Tree final : public Scanner {
 public:
  struct Options {
    std::string root;
    std::string state_folder;  // left out, where it lies inside
    std::size_t most_watches = 0;
    Result<os::Watcher*> watcher;
    const std::atomic<bool>* abandoned = nullptr;
  };

  Tree(Options options, Baseline& baseline)
      : Scanner(options.root), options_(std::move(options)), baseline_(baseline) {}

  // Fills the baseline from the indexes on its way. It fails when git cannot read the repository.
  Result<std::vector<Difference>> first_scan();
  std::vector<Difference> differences_in(std::vector<ScanRequest> requests);

  // What no watch reports: folders that have none, and ignore rules from outside the tree.
  std::vector<ScanRequest> unreported_paths(bool with_unwatched);
  const Repository& repository_of(const std::string& path) const;

  std::size_t watched_folders() const { return folders_.size() - unwatched_.size(); }
  bool fully_watched() const { return unwatched_.empty(); }
  // What is not covered, as warnings.
  std::vector<std::string> gaps() const;

 private:
  bool is_kept(const std::string& path, bool is_folder) override;
  bool is_skipped(const std::string& path) override;
  Result<> on_file(const std::string& path, const os::FileInfo& info) override;
  Result<std::vector<std::string>> on_folder(const std::string& path,
                                             const os::FileInfo& info) override;
  void on_ignored(const std::string& path) override;
  Result<> on_unreadable(const std::string& path, const Error& error) override;

  void watch(const std::string& folder);
  Result<> add_repository(const std::string& folder);
  std::vector<std::string> leave(const std::string& folder);
  void add_vanished(const std::string& path, const std::string& found_missing);

  Options options_;
  Baseline& baseline_;
  bool cold_ = true;
  bool too_many_files_ = false;
  std::map<std::string, Repository> repositories_;  // by top folder
  std::set<std::string, std::less<>> folders_;
  std::set<std::string> unwatched_;
  std::string why_unwatched_;
  ScanRequest request_;  // the one at hand
  std::vector<Difference> found_;
};

}  // namespace palms::guard::daemon
