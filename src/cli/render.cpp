#include "cli/render.hpp"

#include <fmt/format.h>

#include <chrono>
#include <vector>

#include "base/text.hpp"
#include "cli/layout.hpp"

namespace palms::cli {
namespace {

constexpr std::size_t label_width = 10;
constexpr std::size_t narrowest_summary = 30;

// Lines of the form "label  text".
class Facts {
 public:
  explicit Facts(const Style& style) : style_(style) {}

  void add(std::string_view label, std::string_view text, Tone tone = Tone::Faint) {
    if (text.empty()) return;
    text_ += fmt::format("  {}{}\n", style_.paint(tone, pad(label, label_width)), printable(text));
  }

  const std::string& text() const { return text_; }

 private:
  Style style_;
  std::string text_;
};

std::string describe_age(Millis age) {
  using namespace std::chrono;
  if (age < minutes(1)) return fmt::format("{} s ago", floor<seconds>(max(age, Millis())).count());
  if (age < hours(1)) return fmt::format("{} min ago", floor<minutes>(age).count());
  if (age < days(2)) return fmt::format("{} h ago", floor<hours>(age).count());
  return fmt::format("{} d ago", floor<days>(age).count());
}

std::string describe_paths(const task::PathList& list) {
  auto text = fmt::format("{}", fmt::join(list.paths, ", "));
  if (list.count > list.paths.size()) {
    text += fmt::format(" and {} more", list.count - list.paths.size());
  }
  return text;
}

std::string describe_log(const task::Record& record) {
  const auto& log = record.log;
  if (log.path.empty() && record.host.empty()) return {};
  const auto dropped = log.dropped_bytes == 0
                           ? std::string()
                           : fmt::format(", {} dropped", describe_bytes(log.dropped_bytes));
  return fmt::format("{} ({}, {}{})", log.path.empty() ? "palms log " + record.run_id : log.path,
                     count_of(log.lines, "line"), describe_bytes(log.bytes), dropped);
}

std::string describe_ports(const task::Record& record) {
  if (!record.ports.empty()) return fmt::format("{}", fmt::join(record.ports, ", "));
  return record.port == 0 || record.ended() ? "" : std::to_string(record.port);
}

std::string folder_within(const std::string& workspace, const task::Record& record) {
  const auto& folder = record.cwd;
  if (!record.host.empty()) return fmt::format("{}:{}", record.host, folder);
  if (workspace.empty() || folder == workspace) return {};
  return folder.starts_with(workspace + "/") ? folder.substr(workspace.size() + 1) : folder;
}

std::string own_name(const task::Record& record) {
  return record.task_id == record.run_id ? "" : record.task_id;
}

// At a terminal, a long summary is wrapped between words. `used` columns are already taken.
std::string status_line(const task::Record& record, const Style& style, std::size_t used = 0) {
  const auto name = fit(printable(own_name(record)), 60);
  const auto id = fmt::format("[{}{}{}]", name, name.empty() ? "" : " ", record.run_id);
  const auto status = name_of(record.status);
  const auto indent = used + status.size() + 2;
  const auto summary = printable(record.summary);
  const bool wraps = style.columns.value_or(0) >= indent + narrowest_summary;
  const auto lines = wraps ? wrap(summary, *style.columns - indent) : std::vector{summary};
  const auto new_line = "\n" + std::string(indent, ' ');
  const bool id_fits = !wraps || indent + width_of(lines.back() + id) + 2 <= *style.columns;
  return fmt::format("{}  {}{}{}\n", style.paint(tone_of(record.status), status),
                     fmt::join(lines, new_line), id_fits ? "  " : new_line,
                     style.paint(Tone::Faint, id));
}

std::string render_attention(const task::Record& record, const Style& style,
                             std::span<const task::Notice> notices = {}) {
  Facts facts(style);
  for (const auto& notice : notices) {
    if (notice.run.run_id != record.run_id) continue;
    if (notice.kind != task::Notice::Kind::Match) facts.add("notice", name_of(notice.kind));
    for (const auto& line : notice.lines)
      facts.add(notice.kind == task::Notice::Kind::Match ? "match" : "", line);
    if (notice.suppressed > 0)
      facts.add("match", "and " + count_of(notice.suppressed, "more line"));
  }
  for (const auto& conflict : record.conflicts) {
    facts.add("conflict", fmt::format("{} ({})", conflict.path, name_of(conflict.kind)),
              conflict.is_open() ? Tone::Bad : Tone::Plain);
  }
  facts.add("host", record.unreachable && !record.host.empty() ? record.host + " (unreachable)"
                                                               : record.host);
  facts.add("job", record.job_id);
  facts.add("port", describe_ports(record));
  for (const auto& process : record.processes)
    facts.add("process",
              fmt::format("{} (pid {}, {})", process.command, process.pid, process.state));
  for (const auto& leftover : record.leftovers) {
    facts.add("leftover", fmt::format("{} (pid {}, {})", leftover.command, leftover.pid,
                                      leftover.killed ? "killed" : "kept"));
  }
  facts.add("changed", describe_paths(record.changed_files));
  facts.add("staged", describe_paths(record.staged));
  for (const auto& warning : record.warnings) facts.add("warning", warning, Tone::Warning);
  if (record.already_seen && record.output.empty() && record.log.bytes > 0)
    facts.add("output", "shown before; palms show " + record.run_id + " repeats it");
  facts.add("next", record.next);
  return facts.text();
}

}  // namespace

std::string render_record(const task::Record& record, const Style& style,
                          std::span<const task::Notice> notices) {
  return printable_lines(record.output) + status_line(record, style) +
         render_attention(record, style, notices);
}

std::string render_details(const task::Record& record, const Style& style) {
  Facts facts(style);
  facts.add("command", record.command);
  facts.add("folder", record.cwd);
  facts.add("caller", record.caller);
  facts.add("started", iso_time(record.started_at));
  facts.add("time", describe_duration(record.duration));
  if (record.exit_code) facts.add("exit code", std::to_string(*record.exit_code));
  facts.add("signal", record.signal);
  if (const auto& stop = record.stop) {
    facts.add("stopped",
              fmt::format("by {}{}{}", stop->by, stop->reason.empty() ? "" : ": ", stop->reason));
  }
  if (const auto& usage = record.usage) {
    facts.add("usage", fmt::format("{} of CPU, {} of memory at most", describe_duration(usage->cpu),
                                   describe_bytes(usage->peak_memory_bytes)));
  }
  facts.add("log", describe_log(record));
  auto text = status_line(record, style) + facts.text() + render_attention(record, style);
  if (!record.history.empty()) text += "\n" + style.paint(Tone::Strong, "History") + "\n";
  for (const auto& entry : record.history) {
    const auto event = entry.detail.empty() ? entry.event : entry.event + ": " + entry.detail;
    text +=
        fmt::format("  {}  {}\n", style.paint(Tone::Faint, iso_time(entry.at)), printable(event));
  }
  if (!record.output.empty()) text += "\n" + style.paint(Tone::Strong, "Output") + "\n";
  return text + printable_lines(record.output);
}

std::string render_list(std::span<const task::Record> records, WallTime now, const Style& style,
                        const std::string& workspace) {
  std::vector<std::vector<Cell>> rows;
  for (const auto& record : records) {
    const bool stopped = task::state_of(record.status) == task::State::Killed;
    rows.push_back(
        {{record.run_id},
         {own_name(record)},
         {fmt::format("{}{}", name_of(record.status), record.unreachable ? " (unreachable)" : ""),
          tone_of(record.status)},
         {record.exit_code && !stopped ? std::to_string(*record.exit_code) : ""},
         {describe_duration(record.duration)},
         {describe_age(now - record.started_at)},
         {describe_ports(record)},
         {record.job_id},
         {folder_within(workspace, record)},
         {record.command}});
  }
  return render_table({{"RUN"},
                       {"NAME", true},
                       {"STATUS"},
                       {"EXIT"},
                       {"TIME"},
                       {"STARTED"},
                       {"PORT"},
                       {"JOB"},
                       {"FOLDER", true},
                       {"COMMAND", true}},
                      std::move(rows), style);
}

std::string render_notice(const task::Notice& notice, const Style& style) {
  const auto kind = fmt::format("{}: ", name_of(notice.kind));
  auto text = style.paint(Tone::Faint, kind) + status_line(notice.run, style, kind.size());
  for (const auto& line : notice.lines) text += "  " + printable(line) + "\n";
  if (notice.suppressed > 0) {
    text += fmt::format("  and {}\n", count_of(notice.suppressed, "more line"));
  }
  return text + render_attention(notice.run, style);
}

}  // namespace palms::cli
