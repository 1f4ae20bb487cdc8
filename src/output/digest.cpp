#include "output/digest.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "output/bytes.hpp"
#include "output/decoder.hpp"
#include "output/diagnostic_counter.hpp"
#include "output/keywords.hpp"
#include "output/line_search.hpp"
#include "output/retained_lines.hpp"

namespace palms::output {

class Digest::Parts final : public LineSink {
 public:
  explicit Parts(Budget limits) : budget(limits), retained(limits.max_bytes) {}

  void take_lines(std::string_view text) override {
    watches.take_lines(text);
    gather(text);
  }

  void take_piece(std::string_view piece, bool starts_line) override {
    watches.take_piece(piece, starts_line);
  }

  void take_long_line(std::string_view last_piece, std::string_view abridged) override {
    watches.take_long_line(last_piece, abridged);
    gather(abridged);
  }

  const Budget budget;
  Decoder decoder{*this};
  RetainedLines retained;
  DiagnosticCounter counter;
  std::uint64_t lines = 0;
  std::uint64_t blamed = 0;
  LineSearches watches;

 private:
  void keep_blamed(std::string_view text) {
    for (std::uint64_t number = lines + 1, start = 0; start < text.size(); ++number) {
      const auto line = line_around(text, start);
      if (number == blamed) return retained.keep({number, line}, start, LineSeverity::Blamed);
      start += line.size() + 1;
    }
  }

  // Only a line with a keyword or a source position is looked at; the others are counted and
  // copied in bulk.
  void gather(std::string_view text) {
    if (blamed > lines) keep_blamed(text);
    std::size_t done = 0;
    std::size_t keyword = find_keyword(text);
    std::size_t position = find_source_position(text);
    while (std::min(keyword, position) != std::string_view::npos) {
      const auto line = line_around(text, std::min(keyword, position));
      const std::size_t start = offset_in(text, line);
      lines += count_newlines(text.substr(done, start - done)) + 1;
      if (counter.count(line) == Diagnostic::Warning) {
        retained.keep({lines, line}, start, LineSeverity::Warning);
      } else {
        retained.consider({lines, line}, start);
      }
      done = start + line.size() + 1;
      if (keyword < done) keyword = find_keyword(text, done);
      if (position < done) position = find_source_position(text, done);
    }
    lines += count_newlines(text.substr(done));
    retained.add(text);
  }
};

Digest::Digest(Budget budget, std::uint64_t lines_before)
    : parts_(std::make_unique<Parts>(budget)) {
  parts_->lines = lines_before;
}

Digest::~Digest() = default;

void Digest::watch(Pattern pattern, OnMatch on_match) {
  parts_->watches.add(std::move(pattern), std::move(on_match), lines() + 1);
}

void Digest::blame(std::uint64_t number) {
  parts_->blamed = number;
}

void Digest::feed(std::string_view bytes) {
  parts_->decoder.feed(bytes);
}

void Digest::finish() {
  parts_->decoder.finish();
}

std::uint64_t Digest::lines() const {
  return parts_->lines;
}

std::string Digest::open_line() const {
  return parts_->decoder.open_line();
}

std::string Digest::latest_line() const {
  std::string open = open_line();
  return trim(open).empty() ? std::string(parts_->retained.latest()) : open;
}

std::string Digest::condense(bool failed) const {
  const std::string open = open_line();
  auto kept = failed ? parts_->retained.all(lines()) : parts_->retained.ending(lines());
  kept.push_back({lines() + 1, open});
  for (auto& line : kept) line.blamed = line.number == parts_->blamed;
  return failed ? condense_failure(std::move(kept), parts_->budget)
                : condense_success(std::move(kept), parts_->budget);
}

bool Digest::has_test_totals() const {
  return last_totals_in(parts_->retained.ending(lines())).reports > 0;
}

std::string Digest::counts(bool failed) const {
  const auto& retained = parts_->retained;
  return parts_->counter.sentence(failed, reports_errors(),
                                  failed ? retained.all(lines()) : retained.ending(lines()));
}

bool Digest::reports_errors() const {
  return parts_->retained.strongest() >= LineSeverity::Failure;
}

}  // namespace palms::output
