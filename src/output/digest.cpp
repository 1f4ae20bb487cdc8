#include "output/digest.hpp"

#include <map>
#include <utility>

#include "base/text.hpp"

namespace palms::output {

struct Digest::Parts {
  Budget budget;
  std::map<WatchId, std::pair<Pattern, OnMatch>> watches;
  WatchId last_id = 0;
  std::uint64_t lines = 0;
  std::string open, latest, recent;
};

Digest::Digest(Budget budget) : parts_(new Parts{budget}) {}
Digest::~Digest() = default;

Digest::WatchId Digest::watch(Pattern pattern, OnMatch on_match) {
  parts_->watches.emplace(++parts_->last_id, std::pair(std::move(pattern), std::move(on_match)));
  return parts_->last_id;
}

void Digest::unwatch(WatchId id) {
  parts_->watches.erase(id);
}

void Digest::feed(std::string_view bytes) {
  auto& parts = *parts_;
  for (const char byte : bytes) {
    if (byte != '\n') {
      if (parts.open.size() < 65536) parts.open += byte;
      continue;
    }
    parts.latest = one_line(std::exchange(parts.open, {}), 65536);
    ++parts.lines;
    std::erase_if(parts.watches, [&](const auto& entry) {
      return entry.second.first.matches(parts.latest) &&
             !entry.second.second(parts.lines, parts.latest);
    });
    parts.recent += parts.latest + '\n';
    while (parts.recent.size() > parts.budget.max_bytes)
      parts.recent.erase(0, parts.recent.find('\n') + 1);
  }
}

void Digest::finish() {
  if (!parts_->open.empty()) feed("\n");
}
std::uint64_t Digest::lines() const {
  return parts_->lines;
}
std::string Digest::open_line() const {
  return valid_utf8(parts_->open);
}
std::string Digest::latest_line() const {
  return parts_->open.empty() ? parts_->latest : open_line();
}
std::string Digest::condense(bool) const {
  return parts_->recent;
}
std::string Digest::counts(bool) const {
  return {};
}
bool Digest::reports_errors() const {
  return parts_->recent.find("error:") != std::string::npos;
}

}  // namespace palms::output
