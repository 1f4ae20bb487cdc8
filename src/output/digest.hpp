// Everything that PALMS learns from a run's output, gathered in one pass and in bounded memory.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "output/condenser.hpp"
#include "output/pattern.hpp"

namespace palms::output {

class Digest {
 public:
  // Gets a matching line and its number, counted from 1. Returns whether to go on watching. It
  // must call nothing of the Digest but blame().
  using OnMatch = std::function<bool(std::uint64_t number, std::string_view line)>;

  // `lines_before` is for output that is entered in its middle.
  explicit Digest(Budget budget, std::uint64_t lines_before = 0);
  ~Digest();

  // Searches every line that is completed from now on.
  void watch(Pattern pattern, OnMatch on_match);

  // Puts that line first among those that explain a failure. It is being matched, or yet to come.
  void blame(std::uint64_t number);

  // Takes masked bytes, cut anywhere.
  void feed(std::string_view bytes);
  // Completes a last line that has no newline.
  void finish();

  std::uint64_t lines() const;  // completed ones
  // The decoded text after the last newline: a prompt or a progress bar.
  std::string open_line() const;
  // The open line, or else the last line that is not blank.
  std::string latest_line() const;

  // The `output` of a record: valid UTF-8 within the budget. It may be asked for at any time.
  std::string condense(bool failed) const;
  // Whether a test runner's totals are among the closing lines.
  bool has_test_totals() const;
  // A sentence such as "0 errors, 3 warnings." or a test runner's totals; empty when none is known.
  std::string counts(bool failed) const;
  // Whether a line plainly reports an error, whatever the exit code says.
  bool reports_errors() const;

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace palms::output
