#include "output/relevance.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <ranges>
#include <unordered_map>
#include <utility>

#include "output/ascii.hpp"
#include "output/severity.hpp"

namespace palms::output {
namespace {

// A line's score by its own severity. A plain error scores 1.
constexpr double blamed_score = 4;
constexpr double diagnostic_score = 1.2;
constexpr double failure_score = 1.2;
constexpr double complaint_score = 0.5;
constexpr double exit_score = 0.7;
constexpr double trouble_score = 0.35;
constexpr double detail_score = 0.45;
constexpr double location_score = 0.3;
constexpr double mention_score = 0.2;
constexpr double warning_score = 0.15;
constexpr double frame_score = 0.15;
constexpr double look_alike_power = 0.35;

// A run usually ends soon after its cause: what it survived for long counts for less.
constexpr double old_line_share = 0.5;
constexpr double half_age_lines = 200;
// So does what a script went on from, to its next command.
constexpr double survived_share = 0.4;
// What stands shortly before a report of a failed exit counts for more.
constexpr double exit_bonus = 0.5;
constexpr double half_exit_lines = 30;
// Each program that started the failed one reports the exit again.
constexpr double repeated_exit_share = 0.5;

// Of many errors the first few count most, since later ones often follow from them; then the last.
constexpr double first_error_score = 1.2;
constexpr double leading_errors = 2;
constexpr double rank_of_last = 4;
constexpr double rank_power = 0.35;

// The share of its value that a line passes on to the next one.
constexpr double decay_down = 0.85;
constexpr double decay_into_block = 0.97;
constexpr double decay_along_listing = 0.98;
constexpr double decay_to_heading = 0.7;
constexpr double decay_up = 0.7;
constexpr double decay_up_from_exit = 0.92;
constexpr double decay_over_pass = 0.3;
constexpr double decay_over_progress = 0.8;
// Telling lines that stand close together support each other.
constexpr double support_share = 0.15;
constexpr double negligible = 0.02;

double score_of(LineSeverity severity) {
  switch (severity) {
    case LineSeverity::Blamed: return blamed_score;
    case LineSeverity::Diagnostic: return diagnostic_score;
    case LineSeverity::Error: return 1;
    case LineSeverity::Failure: return failure_score;
    case LineSeverity::Complaint: return complaint_score;
    case LineSeverity::Exit: return exit_score;
    case LineSeverity::Trouble: return trouble_score;
    case LineSeverity::Detail: return detail_score;
    case LineSeverity::Location: return location_score;
    case LineSeverity::Mention: return mention_score;
    case LineSeverity::Warning: return warning_score;
    case LineSeverity::Frame: return frame_score;
    case LineSeverity::Passed:
    case LineSeverity::Progress:
    case LineSeverity::None: break;
  }
  return 0;
}

// A line that tells of routine work is no part of the error next to it.
double decay_over(LineSeverity severity) {
  if (severity == LineSeverity::Passed) return decay_over_pass;
  return severity == LineSeverity::Progress ? decay_over_progress : 1;
}

struct ScoredLine {
  std::uint64_t number = 0;
  LineSeverity severity = LineSeverity::None;
  double score = 0;
  std::size_t indent = 0;
  bool after_gap = false;
  bool repeats = false;     // a line above has its fingerprint
  bool in_listing = false;  // part of a stack trace or a diff
  bool survived = false;    // a command follows it, with no report of a failed exit between
};

std::vector<ScoredLine> score_lines(std::span<const NumberedLine> lines) {
  constexpr std::uint64_t max_blank_lines = 5;
  std::vector<ScoredLine> judged;
  judged.reserve(lines.size());
  std::unordered_map<std::uint64_t, double> look_alikes;
  std::uint64_t previous = 0;
  bool in_diff = false;
  for (const auto& [number, text, blamed] : lines) {
    const auto message = without_tag(text);
    ScoredLine line{number, blamed ? LineSeverity::Blamed : severity_of(text)};
    if (score_of(line.severity) > 0) {
      const double count = ++look_alikes[fingerprint_of(text)];
      line.score = score_of(line.severity) / std::pow(count, look_alike_power);
      line.repeats = count > 1;
    }
    line.indent = leading(message, is_blank).size();
    line.after_gap = number - std::exchange(previous, number) > max_blank_lines + 1;
    in_diff = opens_diff(message) || (in_diff && !line.after_gap && continues_diff(message));
    line.in_listing = in_diff || line.severity == LineSeverity::Frame;
    judged.push_back(line);
  }
  bool survived = false;
  for (std::size_t i = lines.size(); i-- > 0;) {
    survived =
        judged[i].severity != LineSeverity::Exit && (survived || echoes_command(lines[i].text));
    judged[i].survived = survived && !lines[i].blamed;
  }
  return judged;
}

double nearness(std::uint64_t lines, double half_lines) {
  return 1 / (1 + static_cast<double>(lines) / half_lines);
}

void weigh_by_place(std::span<ScoredLine> lines) {
  std::optional<std::uint64_t> next_exit;
  for (std::size_t i = lines.size(); i-- > 0;) {
    ScoredLine& line = lines[i];
    const double near_end = nearness(lines.back().number - line.number, half_age_lines);
    line.score *= old_line_share + (1 - old_line_share) * near_end;
    if (line.survived) {
      line.score *= survived_share;
    } else if (next_exit) {
      line.score *= 1 + exit_bonus * nearness(*next_exit - line.number, half_exit_lines);
    }
    if (line.severity == LineSeverity::Exit) next_exit = line.number;
  }
}

// A few errors with their context explain more than many without.
void weigh_by_order(std::span<ScoredLine> lines, LineSeverity severity) {
  const auto counts = [&](const ScoredLine& line) {
    return line.severity == severity && !line.survived;
  };
  const auto is_new = [&](const ScoredLine& line) { return counts(line) && !line.repeats; };
  const auto all = static_cast<double>(std::ranges::count_if(lines, is_new));
  double place = 0;
  for (ScoredLine& line : lines | std::views::filter(counts)) {
    if (is_new(line)) ++place;
    const double rank = std::min(place, (all - place + 1) * rank_of_last);
    line.score /= std::pow(std::max(1.0, rank / leading_errors), rank_power);
  }
  const auto first = std::ranges::find_if(lines, counts);
  if (first != lines.end() && severity >= LineSeverity::Failure)
    first->score = std::max(first->score, first_error_score);
}

void weaken_repeated_exits(std::span<ScoredLine> lines) {
  double share = 1;
  for (ScoredLine& line : lines) {
    if (line.severity == LineSeverity::Exit)
      line.score *= std::exchange(share, repeated_exit_share);
  }
}

// What follows an error explains it, above all while it is indented under it. A report of an exit
// ends that.
void spread_down(std::span<const ScoredLine> lines, std::span<double> values) {
  double carried = 0;
  std::size_t indent = 0;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const ScoredLine& line = lines[i];
    if (line.after_gap) carried = 0;
    const double decay = line.indent > indent ? decay_into_block : decay_down;
    carried *= line.in_listing ? decay_along_listing : decay;
    carried *= decay_over(line.severity);
    values[i] = std::max(carried, line.score) + support_share * std::min(carried, line.score);
    if (line.score >= carried) indent = line.indent;
    carried = line.severity == LineSeverity::Exit ? 0 : values[i];
  }
}

void spread_up(std::span<const ScoredLine> lines, std::span<double> values) {
  double carried = 0;
  double from_exit = 0;
  for (std::size_t i = lines.size(); i-- > 0;) {
    const ScoredLine& line = lines[i];
    const double kept = decay_over(line.severity);
    carried *= decay_up * kept;
    from_exit *= decay_up_from_exit * kept;
    const double context = std::max(carried, from_exit);
    values[i] = std::max(values[i], context) + support_share * std::min(values[i], context);
    carried = std::max(carried, line.score);
    if (line.severity == LineSeverity::Exit) from_exit = std::max(from_exit, line.score);
    if (line.after_gap) carried = from_exit = 0;
  }
}

// An indented error needs the line that it stands under: the name of its file or its test.
void lift_headings(std::span<const ScoredLine> lines, std::span<double> values) {
  constexpr std::size_t max_distance = 30;
  for (std::size_t i = 1; i < lines.size(); ++i) {
    if (lines[i].indent == 0 || lines[i].severity < LineSeverity::Complaint) continue;
    for (std::size_t above = i; above-- > 0;) {
      if (i - above > max_distance || lines[above + 1].after_gap) break;
      if (lines[above].indent >= lines[i].indent) continue;
      values[above] = std::max(values[above], values[i] * decay_to_heading);
      break;
    }
  }
}

// Support can lift a line of context above the error that it belongs to.
void put_cause_first(std::span<const ScoredLine> lines, std::span<double> values) {
  const auto cause = std::ranges::max_element(
      lines, {}, [](const ScoredLine& line) { return std::pair(line.score, line.severity); });
  if (cause == lines.end() || cause->score == 0) return;
  values[static_cast<std::size_t>(cause - lines.begin())] = std::ranges::max(values) + negligible;
}

}  // namespace

std::vector<double> relevance_of(std::span<const NumberedLine> lines) {
  auto judged = score_lines(lines);
  weigh_by_place(judged);
  for (const LineSeverity severity : {LineSeverity::Complaint, LineSeverity::Failure,
                                      LineSeverity::Error, LineSeverity::Diagnostic}) {
    weigh_by_order(judged, severity);
  }
  weaken_repeated_exits(judged);
  std::vector<double> values(lines.size());
  spread_down(judged, values);
  spread_up(judged, values);
  lift_headings(judged, values);
  put_cause_first(judged, values);
  std::ranges::replace_if(values, [](double value) { return value < negligible; }, 0);
  return values;
}

}  // namespace palms::output
