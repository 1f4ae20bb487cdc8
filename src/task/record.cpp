#include "task/record.hpp"

#include <algorithm>
#include <array>

#include "base/json.hpp"

namespace palms::task {
namespace {

constexpr std::array<std::string_view, 5> conflict_names{"overwritten", "suspected", "staged",
                                                         "repaired", "held"};
constexpr std::array<std::string_view, 11> notice_names{
    "ended",   "match",   "prompt",  "overdue",   "silent",  "conflict",
    "unready", "failing", "warning", "restarted", "watching"};

void put_text(Json& json, const char* key, const std::string& text) {
  if (!text.empty()) json[key] = text;
}

void put_paths(Json& json, const char* key, const PathList& list) {
  if (list.count > 0) json[key] = {{"count", list.count}, {"paths", list.paths}};
}

void put_details(Json& json, const Record& record) {
  put_text(json, "command", record.command);
  put_text(json, "cwd", record.cwd);
  put_text(json, "caller", record.caller);
  json["started_at"] = iso_time(record.started_at);
  if (record.usage) {
    json["usage"] = {{"cpu_ms", record.usage->cpu.count()},
                     {"peak_memory_bytes", record.usage->peak_memory_bytes}};
  }
  if (record.until_stopped) json["until_stopped"] = true;
  if (record.status == Status::StartError) json["start_error_code"] = record.start_error_code;
  for (const auto& entry : record.history) {
    Json item{{"at", iso_time(entry.at)}, {"event", entry.event}};
    put_text(item, "detail", entry.detail);
    json["history"].push_back(std::move(item));
  }
}

std::uint64_t size_of(const Json& json, std::string_view key) {
  return static_cast<std::uint64_t>(std::max<std::int64_t>(number_of(json, key), 0));
}

Stop stop_from(const Json& json, Status status) {
  return {.status = status,
          .by = text_of(json, "by"),
          .reason = text_of(json, "reason"),
          .at = parse_iso_time(text_of(json, "at")).value_or(WallTime())};
}

}  // namespace

Json to_json(const Record& record, Detail detail) {
  Json json{{"task_id", record.task_id},
            {"run_id", record.run_id},
            {"state", name_of(state_of(record.status))},
            {"status", name_of(record.status)}};
  if (record.ended()) json["exit_code"] = record.exit_code ? Json(*record.exit_code) : Json();
  if (record.shell_exit_code) json["shell_exit_code"] = *record.shell_exit_code;
  for (const auto& step : record.failed_steps)
    json["failed_steps"].push_back({{"command", step.command}, {"exit_code", step.exit_code}});
  put_text(json, "signal", record.signal);
  json["duration_ms"] = record.duration.count();
  json["summary"] = record.summary;
  put_text(json, "output", record.output);
  if (const auto& stop = record.stop)
    json["stop"] = {{"by", stop->by}, {"reason", stop->reason}, {"at", iso_time(stop->at)}};
  for (const auto& leftover : record.leftovers) {
    json["leftovers"].push_back({{"pid", leftover.pid},
                                 {"command", leftover.command},
                                 {"action", leftover.killed ? "killed" : "kept"}});
  }
  if (!record.log.path.empty() || record.log.bytes > 0) {
    auto& log = json["log"];
    put_text(log, "path", record.log.path);
    log["bytes"] = record.log.bytes;
    log["lines"] = record.log.lines;
    log["dropped_bytes"] = record.log.dropped_bytes;
  }
  put_text(json, "host", record.host);
  put_text(json, "job_id", record.job_id);
  if (record.unreachable) json["unreachable"] = true;
  put_text(json, "prompt", record.prompt);
  if (record.port != 0) json["port"] = record.port;
  if (!record.ports.empty()) json["ports"] = record.ports;
  for (const auto& attempt : record.attempts) {
    json["attempts"].push_back(
        {{"status", name_of(attempt.status)},
         {"exit_code", attempt.exit_code ? Json(*attempt.exit_code) : Json()},
         {"duration_ms", attempt.duration.count()}});
  }
  if (!record.processes.empty()) json["processes"] = to_json(record.processes);
  put_paths(json, "changed_files", record.changed_files);
  for (const auto& conflict : record.conflicts) {
    json["conflicts"].push_back({{"path", conflict.path}, {"kind", name_of(conflict.kind)}});
  }
  put_paths(json, "staged", record.staged);
  if (!record.warnings.empty()) json["warnings"] = record.warnings;
  put_text(json, "next", record.next);
  if (detail == Detail::Full) put_details(json, record);
  if (record.attached) json["attached"] = true;
  if (record.already_seen) json["already_seen"] = true;
  return json;
}

Json to_json(const Notice& notice) {
  Json json{{"kind", name_of(notice.kind)}, {"run", to_json(notice.run, Detail::Event)}};
  if (notice.kind == Notice::Kind::Match || !notice.lines.empty()) {
    json["lines"] = notice.lines;
    json["suppressed"] = notice.suppressed;
  }
  return json;
}

Json to_json(const std::vector<ProcessState>& processes) {
  auto list = Json::array();
  for (const auto& process : processes) {
    list.push_back({{"pid", process.pid}, {"command", process.command}, {"state", process.state}});
    put_text(list.back(), "test", process.test);
  }
  return list;
}

std::vector<ProcessState> processes_from(const Json& json) {
  std::vector<ProcessState> processes;
  for (const auto& item : json)
    processes.push_back({number_of(item, "pid"), text_of(item, "command"), text_of(item, "state"),
                         text_of(item, "test")});
  return processes;
}

std::optional<Record> record_from(const Json& json) {
  const auto status = status_named(text_of(json, "status"));
  if (!status) return std::nullopt;
  const auto& log = member(json, "log");
  Record record{.task_id = text_of(json, "task_id"),
                .run_id = text_of(json, "run_id"),
                .status = *status,
                .signal = text_of(json, "signal"),
                .start_error_code = number_of(json, "start_error_code") == 127 ? 127 : 126,
                .duration = Millis(number_of(json, "duration_ms")),
                .summary = text_of(json, "summary"),
                .output = text_of(json, "output"),
                .log = {text_of(log, "path"), size_of(log, "bytes"), size_of(log, "lines"),
                        size_of(log, "dropped_bytes")},
                .prompt = text_of(json, "prompt"),
                .warnings = texts_of(json, "warnings"),
                .host = text_of(json, "host"),
                .job_id = text_of(json, "job_id"),
                .unreachable = flag_of(json, "unreachable"),
                .command = text_of(json, "command"),
                .cwd = text_of(json, "cwd"),
                .caller = text_of(json, "caller"),
                .started_at = parse_iso_time(text_of(json, "started_at")).value_or(WallTime()),
                .until_stopped = flag_of(json, "until_stopped")};
  if (member(json, "exit_code").is_number()) record.exit_code = number_of(json, "exit_code");
  if (member(json, "shell_exit_code").is_number())
    record.shell_exit_code = number_of(json, "shell_exit_code");
  for (const auto& item : member(json, "failed_steps"))
    record.failed_steps.push_back({text_of(item, "command"), number_of(item, "exit_code")});
  if (state_of(*status) == State::Killed) record.stop = stop_from(member(json, "stop"), *status);
  for (const auto& item : member(json, "leftovers")) {
    record.leftovers.push_back(
        {number_of(item, "pid"), text_of(item, "command"), text_of(item, "action") == "killed"});
  }
  record.port = number_of(json, "port");
  for (const auto& port : member(json, "ports")) {
    if (port.is_number_integer()) record.ports.push_back(port.get<std::int64_t>());
  }
  record.processes = processes_from(member(json, "processes"));
  for (const auto& item : member(json, "attempts")) {
    record.attempts.push_back({status_named(text_of(item, "status")).value_or(Status::Failure),
                               member(item, "exit_code").is_number()
                                   ? std::optional(number_of(item, "exit_code"))
                                   : std::nullopt,
                               Millis(number_of(item, "duration_ms"))});
  }
  if (const auto& usage = member(json, "usage"); usage.is_object()) {
    record.usage = Usage{Millis(number_of(usage, "cpu_ms")), size_of(usage, "peak_memory_bytes")};
  }
  return record;
}

std::string_view name_of(Conflict::Kind kind) {
  return conflict_names.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(Notice::Kind kind) {
  return notice_names.at(static_cast<std::size_t>(kind));
}

std::optional<Notice::Kind> notice_kind_named(std::string_view name) {
  const auto* found = std::ranges::find(notice_names, name);
  if (found == notice_names.end()) return std::nullopt;
  return static_cast<Notice::Kind>(found - notice_names.begin());
}

int exit_code_for(const Record& record) {
  // A shell keeps only the low byte, and a failure must never read as 0.
  const auto own = record.exit_code.value_or(0);
  const int failure = own % 256 == 0 ? 1 : static_cast<int>(own);
  const bool lost_an_edit = std::ranges::any_of(record.conflicts, [](const Conflict& conflict) {
    return conflict.kind == Conflict::Kind::Overwritten || conflict.kind == Conflict::Kind::Held;
  });
  switch (record.status) {
    case Status::Queued:
    case Status::Running:
    case Status::Ready: return 75;
    case Status::Success: return lost_an_edit ? failure : 0;
    case Status::Terminated:
      if (!record.until_stopped) return 143;
      return lost_an_edit ? failure : 0;
    case Status::Superseded: return 143;
    case Status::Timeout: return 124;
    case Status::OutOfMemory: return 137;
    case Status::StartError: return record.start_error_code;
    default: return failure;
  }
}

}  // namespace palms::task
