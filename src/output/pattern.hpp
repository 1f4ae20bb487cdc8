// A user's pattern: RE2, so a search takes linear time whatever the pattern.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace re2 {
class RE2;
}

namespace palms::output {

class Pattern {
 public:
  // The error says what is wrong with the pattern, and not where it came from.
  static Result<Pattern> compile(const std::string& source);

  // Whether the pattern occurs in one decoded line.
  bool matches(std::string_view line) const;

 private:
  std::shared_ptr<const re2::RE2> regex_;
};

}  // namespace palms::output
