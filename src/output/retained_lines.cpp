#include "output/retained_lines.hpp"

#include <algorithm>

#include "output/bytes.hpp"
#include "output/clip.hpp"

namespace palms::output {
namespace {

constexpr std::size_t min_ending_bytes = std::size_t{128} << 10;
constexpr std::size_t min_ending_lines = 2000;
constexpr std::size_t max_ending_lines = 50000;
constexpr std::size_t bytes_before = 1536;
constexpr std::size_t bytes_after = 4096;
constexpr std::size_t lines_before = 15;
constexpr std::size_t lines_after = 45;
constexpr std::size_t first_snippets = 32;
// By bucket. A build may warn on and on, and the few latest warnings seldom need to be copied.
constexpr std::array<std::size_t, 4> latest_snippets{96, 96, 16, 0};
constexpr std::size_t repeat_slots = 4096;
constexpr std::uint32_t snippets_per_fingerprint = 3;

std::size_t bucket_for(LineSeverity severity) {
  if (severity == LineSeverity::Blamed) return 3;
  if (severity >= LineSeverity::Failure) return 0;
  return severity >= LineSeverity::Trouble ? 1 : 2;
}

// Appends the last `most` of `lines`, of which the very last has `number`.
void append_last(std::vector<NumberedLine>& to, std::string_view lines, std::uint64_t number,
                 std::size_t most) {
  const std::size_t start = to.size();
  for (; most > 0 && !lines.empty(); --most) {
    const auto line = line_around(lines, lines.size() - 1);
    to.push_back({number--, line});
    lines.remove_suffix(line.size() + 1);
  }
  std::reverse(to.begin() + static_cast<std::ptrdiff_t>(start), to.end());
}

void append_first(std::vector<NumberedLine>& to, std::string_view lines, std::uint64_t number,
                  std::size_t most) {
  for (; most > 0 && !lines.empty(); --most) {
    to.push_back({number++, line_around(lines, 0)});
    lines.remove_prefix(to.back().text.size() + 1);
  }
}

// The whole lines within the last `size` bytes of `lines`.
std::string_view last_lines(std::string_view lines, std::size_t size) {
  return lines.size() <= size ? lines : lines.substr(lines.find('\n', lines.size() - size - 1) + 1);
}

}  // namespace

RetainedLines::RetainedLines(std::size_t max_bytes)
    : ending_bytes_(std::max(min_ending_bytes, max_bytes)),
      ending_lines_(std::clamp(max_bytes / 4, min_ending_lines, max_ending_lines)) {}

void RetainedLines::add(std::string_view lines) {
  recent_ += lines;
  if (recent_.size() > ending_bytes_ + 2 * min_ending_bytes) forget_old_text();
}

void RetainedLines::consider(const NumberedLine& line, std::size_t offset) {
  if (is_fresh(line.text)) keep(line, offset, severity_of(line.text));
}

void RetainedLines::keep(const NumberedLine& line, std::size_t offset, LineSeverity severity) {
  strongest_ = std::max(strongest_, severity);
  if (severity < LineSeverity::Warning) return;
  Bucket& bucket = buckets_[bucket_for(severity)];
  Snippet snippet{line.number, recent_offset_ + recent_.size() + offset};
  if (!bucket.first.empty()) {
    const Snippet& last = bucket.latest.empty() ? bucket.first.back() : bucket.latest.back();
    const bool covered = snippet.number - last.number < lines_after / 2 &&
                         snippet.offset + line.text.size() - last.offset < bytes_after / 2;
    if (covered) return;
  }
  if (line.text.size() >= bytes_after) snippet.after = clip_line(line.text, bytes_after) + '\n';
  if (bucket.first.size() < first_snippets) {
    bucket.first.push_back(snippet);
    return;
  }
  bucket.latest.push_back(snippet);
  if (bucket.latest.size() > latest_snippets[bucket_for(severity)]) bucket.latest.pop_front();
}

// A message that repeats all day must not push out the one that came once.
bool RetainedLines::is_fresh(std::string_view line) {
  if (repeats_.empty()) repeats_.resize(repeat_slots);
  const std::uint64_t fingerprint = fingerprint_of(line);
  RepeatCount& slot = repeats_[(fingerprint >> 32) % repeat_slots];
  if (slot.fingerprint != static_cast<std::uint32_t>(fingerprint))
    slot = {static_cast<std::uint32_t>(fingerprint), 0};
  if (slot.count == snippets_per_fingerprint) return false;
  ++slot.count;
  return true;
}

std::vector<NumberedLine> RetainedLines::ending(std::uint64_t last_number) const {
  std::vector<NumberedLine> lines;
  append_last(lines, last_lines(recent_, ending_bytes_), last_number, ending_lines_);
  return lines;
}

std::vector<NumberedLine> RetainedLines::all(std::uint64_t last_number) const {
  auto lines = ending(last_number);
  const std::uint64_t ending_start = last_number + 1 - lines.size();
  const auto append = [&](const Snippet& snippet) {
    if (snippet.number >= ending_start + lines_before) return;
    append_last(lines, text_before(snippet), snippet.number - 1, lines_before);
    append_first(lines, text_after(snippet), snippet.number, lines_after);
  };
  for (const Bucket& bucket : buckets_) {
    std::ranges::for_each(bucket.first, append);
    std::ranges::for_each(bucket.latest, append);
  }
  // Of two copies of a line, the one that was not clipped comes first and stays.
  std::ranges::sort(lines, [](const NumberedLine& a, const NumberedLine& b) {
    return a.number != b.number ? a.number < b.number : a.text.size() > b.text.size();
  });
  lines.erase(std::ranges::unique(lines, {}, &NumberedLine::number).begin(), lines.end());
  return lines;
}

std::string_view RetainedLines::latest() const {
  const auto lines = last_lines(recent_, ending_bytes_);
  const auto last = lines.find_last_not_of(" \t\n");
  return last == std::string_view::npos ? "" : line_around(lines, last);
}

std::string_view RetainedLines::text_before(const Snippet& snippet) const {
  if (!snippet.after.empty()) return snippet.before;
  return last_lines(std::string_view(recent_).substr(0, snippet.offset - recent_offset_),
                    bytes_before);
}

std::string_view RetainedLines::text_after(const Snippet& snippet) const {
  if (!snippet.after.empty()) return snippet.after;
  const auto text = std::string_view(recent_).substr(snippet.offset - recent_offset_);
  return text.substr(0, text.rfind('\n', bytes_after) + 1);
}

void RetainedLines::forget_old_text() {
  // The extra byte tells whether the ending starts with a whole line.
  const std::size_t lost = recent_.size() - ending_bytes_ - 1;
  const auto copy_out = [&](Snippet& snippet) {
    if (!snippet.after.empty() || snippet.offset > recent_offset_ + lost + bytes_before) return;
    snippet.before = text_before(snippet);
    snippet.after = text_after(snippet);
  };
  for (Bucket& bucket : buckets_) {
    std::ranges::for_each(bucket.first, copy_out);
    std::ranges::for_each(bucket.latest, copy_out);
  }
  recent_.erase(0, lost);
  recent_offset_ += lost;
}

}  // namespace palms::output
