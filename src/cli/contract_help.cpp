#include "cli/contract_help.hpp"

#include <utility>

#include "shell/script.hpp"

namespace palms::cli {

using task::Field;
using task::FieldType;

std::string_view placeholder_of(const Field& field) {
  static constexpr std::pair<std::string_view, std::string_view> particular[] = {
      {"SCRIPT", "script ready.command stop_command"},
      {"PROGRAM", "shell"},
      {"FOLDER", "cwd"},
      {"HOST", "host"},
      {"OPTION", "sbatch_args"},
      {"ID", "after"},
      {"PORT", "ready.port port"},
      {"URL", "ready.url"},
      {"SIGNAL", "stop_signal"},
      {"GLOB", "guard.writes"},
      {"PATH", "guard.share"}};
  for (const auto& [name, paths] : particular) {
    if (shell::is_listed(field.path, paths)) return name;
  }
  switch (field.type) {
    case FieldType::Text:
    case FieldType::TextList: return "TEXT";
    case FieldType::Name: return "NAME";
    case FieldType::Pattern: return "RE";
    case FieldType::Choice: return field.choices;
    case FieldType::Number: return "N";
    case FieldType::Duration: return "TIME";
    case FieldType::Size: return "SIZE";
    case FieldType::NumberList: return "N,…";
    case FieldType::Environment: return "NAME=VALUE";
    case FieldType::Flag: break;
  }
  return {};
}

std::string_view section_of(const Field& field) {
  // Fields by their paths, and groups by their names. The first match counts.
  static constexpr std::pair<std::string_view, std::string_view> sections[] = {
      {"Names and queues", "task_id replace request_id queue queue_slots after"},
      {"Other machines", "host slurm sbatch_args"},
      {"Servers and watchers", "port ready notify exit_criteria.until_stopped"},
      {"Limits and stopping",
       "lifetime leftovers stop_signal stop_command exit_criteria.stop_pattern "
       "exit_criteria.max_duration_ms exit_criteria.kill_on_timeout exit_criteria.max_silence_ms "
       "exit_criteria.max_memory_bytes exit_criteria.stop_grace_ms"},
      {"Success and failure", "exit_criteria retry"},
      {"Output", "output_policy"},
      {"Protecting edits", "guard"}};
  for (const auto& [section, names] : sections) {
    if (shell::is_listed(field.path, names)) return section;
    if (!field.group().empty() && shell::is_listed(field.group(), names)) return section;
  }
  return "What to run";
}

// A field's own help is for an agent, which pays for each word and reads it beside the other fields
// of its group. A flag's must stand alone.
std::string_view meaning_of(const Field& field) {
  static constexpr std::pair<std::string_view, std::string_view> reworded[] = {
      {"script", "run this line in a shell, so that pipes and && work"},
      {"shell", "the shell for -c (default bash; on Windows, PowerShell)"},
      {"task_id", "name the run; the same request again joins it while it is live"},
      {"replace", "first stop the live run of that name"},
      {"host", "run on this ssh host; --cwd is then a folder there"},
      {"sbatch_args", "an option for sbatch; repeat it for more; implies --slurm"},
      {"env", "set a variable; repeat it for more"},
      {"interactive", "keep the input open for `palms send`; pty gives a terminal"},
      {"queue", "wait for a turn in this queue, which all callers share"},
      {"after", "start once this run has succeeded or is ready; repeat it for more"},
      {"port", "set $PORT, to a free one with auto; ready when it accepts connections"},
      {"ready.pattern", "ready when a line of output matches"},
      {"ready.port", "ready when this local port accepts connections"},
      {"ready.command", "ready when this script exits 0"},
      {"ready.url", "ready when this local URL answers 2xx or 3xx"},
      {"ready.all", "ready only when every --ready check passes"},
      {"retry.max", "after a failure, try up to N more times"},
      {"retry.backoff_ms", "the wait before the first retry, which then doubles (default 1s)"},
      {"notify.pattern", "report matching lines while it runs"},
      {"notify.min_interval_ms", "the least time between those reports (default 5s)"},
      {"stop_signal", "the signal that asks it to stop (default SIGTERM)"},
      {"exit_criteria.success_pattern", "fail unless a line of output matches"},
      {"exit_criteria.failure_pattern", "fail if a line of output matches"},
      {"exit_criteria.stop_pattern", "stop the run when a line of output matches"},
      {"exit_criteria.max_duration_ms", "stop the run after this long"},
      {"exit_criteria.kill_on_timeout", "stop at --max-duration (default); if off, only report it"},
      {"exit_criteria.max_silence_ms", "report once if it prints nothing for this long"},
      {"exit_criteria.max_memory_bytes", "the most memory for all its processes, such as 2G"},
      {"exit_criteria.until_stopped", "it is a server or watcher, so a stop is its expected end"},
      {"exit_criteria.stop_grace_ms", "how long a stop waits before it uses force (default 5s)"},
      {"output_policy.summary_last_n_lines", "how many closing lines to show (default 20)"},
      {"output_policy.max_bytes", "the most output to show (default 4096)"},
      {"guard.mode", "journal: repair overwritten edits; stage: run in a copy; off: do neither"},
      {"guard.on_edit", "when an agent edits one of those files, refuse the edit or end the run"},
      {"guard.apply", "auto: apply a staged run's writes after a success"}};
  for (const auto& [path, meaning] : reworded) {
    if (path == field.path) return meaning;
  }
  return field.help;
}

}  // namespace palms::cli
