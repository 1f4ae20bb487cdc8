// The Board's rows.
#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "cli/keystrokes.hpp"
#include "cli/layout.hpp"
#include "cli/top/board.hpp"
#include "cli/top/table.hpp"

namespace palms::cli {
namespace {

constexpr std::size_t fewest_rows_with_details = 14;

std::string text_row(Tone tone, std::string_view bytes, const Style& style) {
  return style.paint(tone, fit(printable(bytes), style.columns.value_or(0)));
}

std::string count_runs(const std::vector<client::RunSnapshot>& snapshots) {
  const auto live = std::ranges::count_if(snapshots, &client::RunSnapshot::stoppable);
  const auto queued = std::ranges::count_if(snapshots, [](const auto& snapshot) {
    return snapshot.record.status == task::Status::Queued;
  });
  return fmt::format("palms top: {} running, {} queued, {} ended", live - queued, queued,
                     std::ssize(snapshots) - live);
}

std::vector<std::string> detail_rows(const client::RunSnapshot& snapshot, const Style& style) {
  const auto& record = snapshot.record;
  const auto usual = snapshot.usual
                         ? fmt::format(" It usually takes {}.", describe_duration(*snapshot.usual))
                         : "";
  return {
      "",
      text_row(Tone::Faint,
               fmt::format("{}  by {}  in {}", record.run_id, record.caller, record.cwd), style),
      text_row(Tone::Plain, "$ " + record.command, style),
      text_row(Tone::Plain, record.summary + usual, style),
      text_row(Tone::Faint, snapshot.latest_line, style)};
}

// Breaks between any two characters, so that the spacing in a line of output stays.
void add_folded(std::vector<std::string>& rows, const std::string& line, std::size_t columns) {
  const auto text = printable(line);
  rows.emplace_back();
  std::size_t used = 0;
  for (const auto character : split_keys(text)) {
    const auto width = width_of(character);
    if (width > columns) continue;
    if (used + width > columns) {
      rows.emplace_back();
      used = 0;
    }
    rows.back() += character;
    used += width;
  }
}

}  // namespace

std::vector<std::string> Board::render(os::TerminalSize size, bool colour, WallTime now) {
  const Style style{colour, std::max<std::size_t>(size.columns, 1) - 1};
  const auto room = std::max<std::size_t>(size.rows, 1) - 1;
  auto rows = log_ ? render_log(room, style) : render_runs(room, now, style);
  rows.resize(room);
  rows.push_back(render_footer(style));
  return rows;
}

std::vector<std::string> Board::render_runs(std::size_t rows, WallTime now, const Style& style) {
  std::vector shown{text_row(Tone::Strong, count_runs(snapshots_), style),
                    render_top_header(style)};
  if (selected() == nullptr) {
    shown.push_back(text_row(Tone::Plain, "  No runs yet. Try: palms start -- sleep 60", style));
    return shown;
  }
  const auto details = rows < fewest_rows_with_details ? std::vector<std::string>()
                                                       : detail_rows(*selected(), style);
  page_ = std::max(rows - details.size(), shown.size() + 1) - shown.size();
  const auto first_ending_at = [&](std::size_t end) { return end - std::min(end, page_); };
  first_shown_ = std::clamp(std::min(first_shown_, first_ending_at(snapshots_.size())),
                            first_ending_at(selected_ + 1), selected_);
  for (auto i = first_shown_; i < first_shown_ + page_; ++i) {
    shown.push_back(
        i < snapshots_.size() ? render_top_row(snapshots_[i], i == selected_, now, style) : "");
  }
  shown.insert(shown.end(), details.begin(), details.end());
  return shown;
}

std::vector<std::string> Board::render_log(std::size_t rows, const Style& style) {
  auto& log = log_.value();
  page_ = std::max<std::size_t>(rows, 2) - 1;
  std::vector<std::string> backwards;
  for (auto line = log.lines.rbegin();
       line != log.lines.rend() && backwards.size() < log.rows_back + page_; ++line) {
    std::vector<std::string> folded;
    add_folded(folded, *line, style.columns.value_or(0));
    backwards.insert(backwards.end(), folded.rbegin(), folded.rend());
  }
  backwards.resize(std::min(backwards.size(), log.rows_back + page_));
  log.rows_back = backwards.size() - std::min(backwards.size(), page_);
  const auto place =
      log.rows_back == 0 ? "" : fmt::format("  ({} back)", count_of(log.rows_back, "row"));
  std::vector shown{text_row(
      Tone::Strong,
      fmt::format("{} {}{}  {}", name_of(log.run.status), log.run.run_id, place, title_of(log.run)),
      style)};
  shown.insert(shown.end(), backwards.rbegin(),
               backwards.rend() - static_cast<std::ptrdiff_t>(log.rows_back));
  if (backwards.empty()) shown.push_back(text_row(Tone::Faint, "[no output]", style));
  return shown;
}

std::string Board::render_footer(const Style& style) const {
  if (to_stop_) {
    return text_row(
        Tone::Warning,
        fmt::format("Stop {} ({})? y/N", fit(printable(title_of(*to_stop_)), 30), to_stop_->run_id),
        style);
  }
  if (!message_.empty()) return text_row(Tone::Strong, message_, style);
  return text_row(Tone::Faint,
                  log_ ? "↑↓ scroll   g start   G follow   s stop   q back"
                       : "↑↓ select   Enter log   s stop   q quit",
                  style);
}

}  // namespace palms::cli
