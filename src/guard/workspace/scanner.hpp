// Walks what git does not ignore in a tree, and follows no link. Paths are relative to its root.
//
// It reads the .gitignore files itself: a stage's copy has no repository to ask, a workspace need
// not have one, and the daemon asks too often to start git each time.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "guard/workspace/glob.hpp"
#include "os/fs.hpp"

namespace palms::guard {

// The user's and the repository's own exclusions. Empty without a repository.
std::string outer_rules_of(const std::string& workspace);

class Scanner {
 public:
  explicit Scanner(std::string root) : root_(std::move(root)) {}
  virtual ~Scanner() = default;

  std::string absolute(const std::string& path) const;
  // The entry at `path`, and all that is below it. The first failure of a step ends it.
  Result<> scan(const std::string& path);

 protected:
  // Below `top`, these rules hold in place of those from further up.
  void set_outer_rules(const std::string& top, std::string_view text);
  // After a .gitignore has changed.
  void forget_rules() { folder_rules_.clear(); }

  // Whether it is visited even though the rules ignore it, as a tracked file is.
  virtual bool is_kept(const std::string& path, bool is_folder) = 0;
  virtual bool is_skipped(const std::string& path) = 0;

  virtual Result<> on_file(const std::string& path, const os::FileInfo& info) = 0;  // or a link
  // Returns the names to visit in it.
  virtual Result<std::vector<std::string>> on_folder(const std::string& path,
                                                     const os::FileInfo& info) = 0;
  virtual void after_folder(const std::string& /*path*/) {}
  virtual void on_ignored(const std::string& path) = 0;
  virtual Result<> on_unreadable(const std::string& path, const Error& error) = 0;  // or missing

 private:
  Result<> visit(const std::string& path, bool in_ignored);
  bool rules_ignore(const std::string& path, bool is_folder);

  std::string root_;
  std::map<std::string, std::vector<Glob>> outer_rules_;
  std::map<std::string, std::vector<Glob>> folder_rules_;  // as far as they have been read
};

// Of a relative path. That of a name at the top is "".
std::string folder_of(const std::string& path);

}  // namespace palms::guard
