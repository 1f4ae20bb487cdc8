#include "output/relevance.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <unordered_map>
#include <utility>

#include "output/sign.hpp"
#include "output/words.hpp"

namespace palms::output {
namespace {

// What a line is worth by its own sign. A plain error is worth 1.
constexpr double diagnostic_worth = 1.2;
constexpr double failure_worth = 1.2;
constexpr double complaint_worth = 0.7;
constexpr double exit_worth = 0.7;
constexpr double trouble_worth = 0.35;
constexpr double detail_worth = 0.45;
constexpr double location_worth = 0.3;
constexpr double mention_worth = 0.2;
constexpr double warning_worth = 0.15;
constexpr double frame_worth = 0.15;
// Later errors often follow from the first.
constexpr double first_error_worth = 1.0;

// The share of its value that a line passes on to the next one.
constexpr double fade_down = 0.85;
constexpr double fade_into_block = 0.96;
constexpr double fade_to_heading = 0.7;
constexpr double fade_up = 0.7;
constexpr double fade_up_from_exit = 0.88;
constexpr double fade_over_pass = 0.3;
// Signs that stand close together support each other.
constexpr double support_share = 0.1;

// A run usually ends soon after its cause: what it survived for long counts for less.
constexpr double old_line_share = 0.5;
constexpr double half_age_lines = 200;
// What stands shortly before a report of a failed exit counts for more.
constexpr double exit_bonus = 0.5;
constexpr double half_exit_lines = 30;
constexpr double rank_power = 0.1;
constexpr double look_alike_power = 0.25;
constexpr double negligible = 0.02;

double worth_of(Sign sign) {
  switch (sign) {
    case Sign::Diagnostic: return diagnostic_worth;
    case Sign::Error: return 1;
    case Sign::Failure: return failure_worth;
    case Sign::Complaint: return complaint_worth;
    case Sign::Exit: return exit_worth;
    case Sign::Trouble: return trouble_worth;
    case Sign::Detail: return detail_worth;
    case Sign::Location: return location_worth;
    case Sign::Mention: return mention_worth;
    case Sign::Warning: return warning_worth;
    case Sign::Frame: return frame_worth;
    case Sign::Passed:
    case Sign::None: break;
  }
  return 0;
}

struct Judged {
  std::uint64_t number = 0;
  Sign sign = Sign::None;
  double worth = 0;
  std::size_t indent = 0;
  bool after_gap = false;
};

std::vector<Judged> judge(std::span<const NumberedLine> lines) {
  constexpr std::uint64_t max_blank_lines = 5;
  std::vector<Judged> judged;
  judged.reserve(lines.size());
  std::unordered_map<std::uint64_t, double> look_alikes;
  std::uint64_t previous = 0;
  for (const auto& [number, text] : lines) {
    const Sign sign = sign_of(text);
    double worth = worth_of(sign);
    if (worth > 0) worth /= std::pow(++look_alikes[shape_of(text)], look_alike_power);
    const bool after_gap = number - std::exchange(previous, number) > max_blank_lines + 1;
    judged.push_back({number, sign, worth, leading(without_tag(text), is_blank).size(), after_gap});
  }
  return judged;
}

double nearness(std::uint64_t lines, double half_lines) {
  return 1 / (1 + static_cast<double>(lines) / half_lines);
}

void weigh_by_place(std::span<Judged> lines) {
  std::optional<std::uint64_t> next_exit;
  for (std::size_t i = lines.size(); i-- > 0;) {
    Judged& line = lines[i];
    const double near_end = nearness(lines.back().number - line.number, half_age_lines);
    line.worth *= old_line_share + (1 - old_line_share) * near_end;
    if (next_exit)
      line.worth *= 1 + exit_bonus * nearness(*next_exit - line.number, half_exit_lines);
    if (line.sign == Sign::Exit) next_exit = line.number;
  }
}

// A few errors with their context explain more than many without.
void favour_the_best(std::span<Judged> lines) {
  std::vector<Judged*> ranked;
  for (Judged& line : lines) {
    if (line.worth > 0) ranked.push_back(&line);
  }
  std::ranges::sort(ranked, std::greater{},
                    [](const Judged* line) { return std::pair(line->worth, line->number); });
  double rank = 0;
  for (Judged* line : ranked) line->worth /= std::pow(1 + rank++ / 4, rank_power);
  const auto first_error =
      std::ranges::find_if(lines, [](const Judged& line) { return line.sign >= Sign::Error; });
  if (first_error != lines.end())
    first_error->worth = std::max(first_error->worth, first_error_worth);
}

// What follows an error explains it, above all while it is indented under it.
void spread_down(std::span<const Judged> lines, std::span<double> values) {
  double carried = 0;
  std::size_t indent = 0;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const Judged& line = lines[i];
    if (line.after_gap) carried = 0;
    carried *= line.indent > indent ? fade_into_block : fade_down;
    if (line.sign == Sign::Passed) carried *= fade_over_pass;
    values[i] = std::max(carried, line.worth) + support_share * std::min(carried, line.worth);
    if (line.worth >= carried) indent = line.indent;
    if (line.sign != Sign::Exit) carried = values[i];
  }
}

void spread_up(std::span<const Judged> lines, std::span<double> values) {
  double carried = 0;
  double from_exit = 0;
  for (std::size_t i = lines.size(); i-- > 0;) {
    const Judged& line = lines[i];
    const double kept = line.sign == Sign::Passed ? fade_over_pass : 1;
    carried *= fade_up * kept;
    from_exit *= fade_up_from_exit * kept;
    const double context = std::max(carried, from_exit);
    values[i] = std::max(values[i], context) + support_share * std::min(values[i], context);
    carried = std::max(carried, line.worth);
    if (line.sign == Sign::Exit) from_exit = std::max(from_exit, line.worth);
    if (line.after_gap) carried = from_exit = 0;
  }
}

// An indented error needs the line that it stands under: the name of its file or its test.
void lift_headings(std::span<const Judged> lines, std::span<double> values) {
  constexpr std::size_t max_distance = 30;
  for (std::size_t i = 1; i < lines.size(); ++i) {
    if (lines[i].indent == 0 || lines[i].sign < Sign::Complaint) continue;
    for (std::size_t above = i; above-- > 0;) {
      if (i - above > max_distance || lines[above + 1].after_gap) break;
      if (lines[above].indent >= lines[i].indent) continue;
      values[above] = std::max(values[above], values[i] * fade_to_heading);
      break;
    }
  }
}

}  // namespace

std::vector<double> relevance_of(std::span<const NumberedLine> lines) {
  auto judged = judge(lines);
  weigh_by_place(judged);
  favour_the_best(judged);
  std::vector<double> values(lines.size());
  spread_down(judged, values);
  spread_up(judged, values);
  lift_headings(judged, values);
  std::ranges::replace_if(values, [](double value) { return value < negligible; }, 0);
  return values;
}

}  // namespace palms::output
