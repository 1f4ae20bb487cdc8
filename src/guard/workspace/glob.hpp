// Patterns as .gitignore has them. No pattern takes longer than its length times the path's.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace palms::guard {

// One part of a path against a pattern with *, ?, [a-z] and \.
bool name_matches(std::string_view pattern, std::string_view name);
bool has_wildcard(std::string_view pattern);
// The pattern that matches only `text`.
std::string glob_for(std::string_view text);

class Glob {
 public:
  // Empty for a blank line or a comment.
  static std::optional<Glob> parse(std::string_view line);

  bool negated() const { return negated_; }
  // `path` is relative to the folder that the pattern belongs to.
  bool matches(std::string_view path, bool is_folder) const;
  // Whether it matches the file at `path`, or a folder above it.
  bool covers(std::string_view path) const;

 private:
  std::vector<std::string> parts_;
  bool negated_ = false;
  bool only_folders_ = false;
};

}  // namespace palms::guard
