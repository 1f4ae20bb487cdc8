#include "cli/top/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>
#include <vector>

#include "cli/layout.hpp"
#include "client/query/usual.hpp"

namespace palms::cli {
namespace {

struct TopColumn {
  std::string_view title;
  std::size_t width;
  bool to_right = false;
  std::size_t from_columns = 0;  // a narrower terminal leaves it out
};

constexpr std::array top_columns{
    TopColumn{"NAME", 16},           TopColumn{"CALLER", 14, false, 100},
    TopColumn{"STATUS", 11},         TopColumn{"AGE", 6, true},
    TopColumn{"USUAL", 5, true, 60}, TopColumn{"CPU", 5, true, 60},
    TopColumn{"MEM", 5, true, 60},   TopColumn{"OUTPUT", 400}};

std::string short_age(Millis age) {
  const auto seconds = std::max<std::int64_t>(age / std::chrono::seconds(1), 0);
  if (seconds < 60) return fmt::format("{}s", seconds);
  if (seconds < 3600) return fmt::format("{}m{:02}s", seconds / 60, seconds % 60);
  if (seconds < 86400) return fmt::format("{}h{:02}m", seconds / 3600, seconds / 60 % 60);
  return fmt::format("{}d{:02}h", seconds / 86400, seconds / 3600 % 24);
}

std::string short_size(std::uint64_t bytes) {
  const double mebibytes = static_cast<double>(bytes) / (1 << 20);
  const auto [size, unit] =
      mebibytes < 1000 ? std::pair(mebibytes, 'M') : std::pair(mebibytes / 1024, 'G');
  return fmt::format("{:.{}f}{}", size, size < 10 ? 1 : 0, unit);
}

Cell usual_cell(const client::RunSnapshot& snapshot) {
  const auto percent = client::percent_of_usual(snapshot.record.duration, snapshot.usual);
  if (!percent) return {};
  return {*percent > 999 ? ">999%" : fmt::format("{}%", *percent),
          *percent > 100 ? Tone::Warning : Tone::Plain};
}

Cell output_cell(const client::RunSnapshot& snapshot) {
  const auto& record = snapshot.record;
  if (record.unreachable && !record.host.empty())
    return {record.host + " is unreachable", Tone::Warning};
  if (!record.prompt.empty()) return {"asks: " + record.prompt, Tone::Warning};
  return {record.host.empty() ? snapshot.latest_line : "on " + record.host, Tone::Faint};
}

std::vector<Cell> top_cells(const client::RunSnapshot& snapshot, WallTime now) {
  const auto& record = snapshot.record;
  const auto& load = snapshot.load;
  return {{title_of(record)},
          {record.caller},
          {std::string(name_of(record.status)), tone_of(record.status)},
          {short_age(now - record.started_at)},
          usual_cell(snapshot),
          {load ? fmt::format("{}%", load->cpu_percent) : ""},
          {load ? short_size(load->memory_bytes) : ""},
          output_cell(snapshot)};
}

std::string lay_out(std::string_view mark, const std::vector<Cell>& cells, const Style& style) {
  const auto columns = style.columns.value_or(0);
  auto row = fit(mark, columns);
  auto room = columns - width_of(row);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const auto& column = top_columns.at(i);
    const std::size_t gap = i + 1 == cells.size() ? 2 : 1;
    if (columns < column.from_columns) continue;
    if (room <= gap) break;
    const auto width = std::min(column.width, room - gap);
    const auto text = fit(printable(cells[i].text), width);
    const std::string blanks(width - width_of(text), ' ');
    const auto painted = style.paint(cells[i].tone, text);
    row.append(gap, ' ').append(column.to_right ? blanks + painted : painted + blanks);
    room -= width + gap;
  }
  return row.erase(row.find_last_not_of(' ') + 1);
}

}  // namespace

std::string title_of(const task::Record& record) {
  return record.task_id == record.run_id ? record.command : record.task_id;
}

std::string render_top_header(const Style& style) {
  std::vector<Cell> cells;
  cells.reserve(top_columns.size());
  for (const auto& column : top_columns) cells.push_back({std::string(column.title), Tone::Faint});
  return lay_out(" ", cells, style);
}

std::string render_top_row(const client::RunSnapshot& snapshot, bool selected, WallTime now,
                           const Style& style) {
  auto cells = top_cells(snapshot, now);
  if (selected) cells.front().tone = Tone::Strong;
  return lay_out(selected ? ">" : " ", cells, style);
}

std::string render_snapshot(std::span<const client::RunSnapshot> snapshots, WallTime now,
                            const Style& style) {
  constexpr std::size_t widest_title = 40;
  if (snapshots.empty()) return "No runs.\n";
  std::vector<Column> columns{{"RUN"}};
  for (const auto& column : top_columns) columns.push_back({column.title, column.width > 11});
  std::vector<std::vector<Cell>> rows;
  for (const auto& snapshot : snapshots) {
    auto& row = rows.emplace_back(top_cells(snapshot, now));
    row.front().text = fit(printable(row.front().text), widest_title);
    row.insert(row.begin(), {snapshot.record.run_id});
  }
  return render_table(columns, std::move(rows), style);
}

}  // namespace palms::cli
