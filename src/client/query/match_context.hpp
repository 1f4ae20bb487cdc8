// Picks, from all lines in order, those that match a pattern and some lines around each.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <utility>

#include "output/pattern.hpp"
#include "store/log/lines.hpp"

namespace palms::client {

constexpr std::uint64_t max_context_lines = 1000;

class MatchContext {
 public:
  // The first `skipped` matches count as ordinary lines.
  MatchContext(output::Pattern pattern, std::uint64_t context, std::uint64_t skipped,
               store::LogLines::OnLine on_line)
      : pattern_(std::move(pattern)),
        context_(context),
        skipped_(skipped),
        on_line_(std::move(on_line)) {}

  // Returns whether to go on.
  bool take(const store::LogLine& line);

 private:
  output::Pattern pattern_;
  std::uint64_t context_;
  std::uint64_t skipped_;
  store::LogLines::OnLine on_line_;
  std::deque<std::pair<std::uint64_t, std::string>> before_;
  std::uint64_t still_after_ = 0;
};

}  // namespace palms::client
