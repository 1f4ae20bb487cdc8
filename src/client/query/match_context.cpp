#include "client/query/match_context.hpp"

namespace palms::client {

bool MatchContext::take(const store::LogLine& line) {
  if (line.kind == store::LogLine::Kind::Gap) {
    before_.clear();
    still_after_ = 0;
    return on_line_(line);
  }
  const bool matches = pattern_.matches(line.text);
  if (matches && skipped_ == 0) {
    for (const auto& [number, text] : std::exchange(before_, {})) {
      if (!on_line_({.number = number, .text = text})) return false;
    }
    still_after_ = context_;
    return on_line_(line);
  }
  if (matches) --skipped_;
  if (still_after_ > 0) {
    --still_after_;
    return on_line_(line);
  }
  before_.emplace_back(line.number, line.text);
  if (before_.size() > context_) before_.pop_front();
  return true;
}

}  // namespace palms::client
