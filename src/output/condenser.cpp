#include "output/condenser.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_set>
#include <utility>

#include "base/text.hpp"
#include "output/ascii.hpp"
#include "output/excerpt.hpp"
#include "output/relevance.hpp"

namespace palms::output {
namespace {

// A line is clipped to this until every chosen line has its place.
constexpr double first_width = 1200;
// The very last lines rank with the errors, and the other closing lines with their context.
constexpr double last_line_value = 0.6;
constexpr double last_line_decay = 0.7;
constexpr double closing_value = 0.15;
// Where the cause has no known shape, it is most likely near the end.
constexpr double near_end_value = 0.2;
constexpr double near_end_decay = 0.97;
constexpr double near_end_lines = 100;
constexpr double repeat_share = 0.25;
constexpr double cost_power = 0.25;
constexpr double max_hole_bytes = 60;

bool is_blank_line(const NumberedLine& line) {
  return trim(line.text).empty();
}

void drop_blank_ending(std::vector<NumberedLine>& lines) {
  while (!lines.empty() && is_blank_line(lines.back())) lines.pop_back();
}

// Where something failed, tests that passed explain nothing. Returns whether there were any.
bool drop_passed_tests(std::vector<NumberedLine>& lines) {
  constexpr std::ptrdiff_t min_passed_lines = 3;
  std::vector<LineSeverity> severities;
  std::size_t details_indent = std::string_view::npos;  // TAP indents details under a verdict
  for (const auto& line : lines) {
    LineSeverity severity = line.blamed ? LineSeverity::Blamed : severity_of(line.text);
    const std::size_t indent = leading(line.text, is_blank).size();
    if (severity == LineSeverity::None && indent > details_indent) {
      severity = LineSeverity::Passed;
    } else {
      details_indent = trim(line.text).starts_with("ok ") ? indent : std::string_view::npos;
    }
    severities.push_back(severity);
  }
  if (std::ranges::max(severities) < LineSeverity::Failure ||
      std::ranges::count(severities, LineSeverity::Passed) < min_passed_lines)
    return false;
  std::vector<NumberedLine> kept;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (severities[i] != LineSeverity::Passed || i + 1 == lines.size() ||
        (announces_test(lines[i].text) && severities[i + 1] != LineSeverity::Passed))
      kept.push_back(lines[i]);
  }
  lines = std::move(kept);
  return true;
}

// Asking for fewer closing lines than usual is asking for an output without padding.
bool may_pad(const Budget& budget) {
  return budget.closing_lines >= Budget{}.closing_lines;
}

std::optional<std::string> whole_output(std::span<const NumberedLine> lines,
                                        std::size_t max_bytes) {
  if (lines.back().number != lines.size()) return std::nullopt;
  Excerpt excerpt(max_bytes, lines.size());
  const auto fits = [&](const NumberedLine& line) { return excerpt.add(line, line.text.size()); };
  return std::ranges::all_of(lines, fits) ? std::optional(excerpt.text()) : std::nullopt;
}

// Shows what fits of `wanted`, which is in order of priority. Room that is left goes to the lines
// that were clipped.
std::string fill(Excerpt excerpt, std::span<const NumberedLine> wanted, bool skip_misfits) {
  const auto width = static_cast<std::size_t>(first_width);
  std::vector<NumberedLine> clipped;
  for (const auto& line : wanted) {
    if (excerpt.empty() ? excerpt.add_clipped_to_fit(line, width) : excerpt.add(line, width)) {
      if (line.text.size() > width) clipped.push_back(line);
    } else if (!skip_misfits) {
      break;
    }
  }
  for (const auto& line : clipped) excerpt.add_clipped_to_fit(line, line.text.size());
  return excerpt.text();
}

double value_of_place(std::uint64_t lines_after, const Budget& budget) {
  const auto distance = static_cast<double>(lines_after);
  double value = 0;
  if (lines_after < budget.closing_lines) {
    value = std::max(closing_value, last_line_value * std::pow(last_line_decay, distance));
  }
  if (may_pad(budget) && distance < near_end_lines) {
    value = std::max(value, near_end_value * std::pow(near_end_decay, distance));
  }
  return value;
}

// A few short lines between two that are shown cost little more than the mark for their absence.
void close_holes(std::span<const NumberedLine> lines, std::vector<double>& values) {
  constexpr std::uint64_t max_hole_lines = 4;
  const auto own = values;
  for (std::size_t above = 0; above < lines.size(); ++above) {
    double bytes = 0;
    for (std::size_t below = above + 2; below < lines.size(); ++below) {
      bytes += static_cast<double>(lines[below - 1].text.size());
      if (bytes > max_hole_bytes || lines[below].number - lines[above].number > max_hole_lines + 1)
        break;
      for (std::size_t i = above + 1; i < below; ++i)
        values[i] = std::max(values[i], std::min(own[above], own[below]));
    }
  }
}

std::vector<NumberedLine> by_priority(std::span<const NumberedLine> lines, const Budget& budget) {
  constexpr double usual_line_bytes = 60;
  auto values = relevance_of(lines);
  std::vector<std::size_t> order;
  for (std::size_t i = lines.size(); i-- > 0;) {
    values[i] = std::max(values[i], value_of_place(lines.back().number - lines[i].number, budget));
    if (values[i] > 0) order.push_back(i);
  }
  if (order.empty()) return {};
  const std::size_t best = std::ranges::max(order, {}, [&](std::size_t i) { return values[i]; });
  for (const std::size_t i : order) {
    const double bytes = std::min(static_cast<double>(lines[i].text.size()), first_width);
    values[i] /= std::pow(usual_line_bytes + bytes, cost_power);
  }
  const auto sort = [&] {
    std::ranges::sort(order, std::greater{},
                      [&](std::size_t i) { return std::pair(values[i], i); });
  };
  sort();
  std::unordered_set<std::string_view> seen;
  for (const std::size_t i : order) {
    if (!seen.insert(trim(lines[i].text)).second) values[i] *= repeat_share;
  }
  close_holes(lines, values);
  // However small the budget, it goes first to the likeliest cause and then to the last line.
  if (budget.closing_lines > 0) values.back() = std::numeric_limits<double>::max();
  values[best] = std::numeric_limits<double>::infinity();
  sort();
  std::vector<NumberedLine> wanted;
  wanted.reserve(order.size());
  for (const std::size_t i : order) wanted.push_back(lines[i]);
  return wanted;
}

}  // namespace

std::string condense_success(std::vector<NumberedLine> ending, const Budget& budget) {
  drop_blank_ending(ending);
  if (ending.empty()) return {};
  std::ranges::reverse(ending);
  const Excerpt excerpt(budget.max_bytes, ending.front().number);
  return fill(excerpt, std::span(ending).first(std::min(ending.size(), budget.closing_lines)),
              false);
}

std::string condense_failure(std::vector<NumberedLine> lines, const Budget& budget) {
  drop_blank_ending(lines);
  if (lines.empty()) return {};
  if (!drop_passed_tests(lines) && (may_pad(budget) || lines.size() <= budget.closing_lines)) {
    if (auto whole = whole_output(lines, budget.max_bytes)) return *whole;
  }
  std::vector<std::uint64_t> blanks;
  for (const auto& line : lines) {
    if (is_blank_line(line)) blanks.push_back(line.number);
  }
  std::erase_if(lines, is_blank_line);
  return fill(Excerpt(budget.max_bytes, lines.back().number, blanks), by_priority(lines, budget),
              true);
}

}  // namespace palms::output
