// A user's pattern: RE2, so a search takes linear time whatever the pattern.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace palms::output {

class Pattern {
 public:
  // The error says what is wrong with the pattern, and not where it came from.
  static Result<Pattern> compile(const std::string& source);

  // Whether the pattern occurs in one decoded line.
  bool matches(std::string_view line) const;

  // A quick test of many lines at once, by the words that a match must hold. False means that
  // none of them matches.
  bool may_match(std::string_view lines) const;

  // The first matching line of `lines`, each of which ends with a newline.
  std::optional<std::string_view> first_line(std::string_view lines) const;

  // The first match in a piece of a line. Where the line goes on, `^` and `$` do not match.
  std::optional<std::string_view> find(std::string_view piece, bool starts_line,
                                       bool ends_line) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace palms::output
