#include "task/fields.hpp"

#include <algorithm>
#include <type_traits>
#include <utility>

#include "base/text.hpp"

namespace palms::task {
namespace {

template <typename Value>
Slot slot_for(Value& value) {
  if constexpr (std::is_enum_v<Value>) {
    static_assert(std::is_same_v<std::underlying_type_t<Value>, unsigned char>);
    return reinterpret_cast<unsigned char*>(&value);
  } else {
    return &value;
  }
}

#define PALMS_AT(member) [](Contract& contract) { return slot_for(contract.member); }

using enum FieldType;

constexpr Field all_fields[] = {
    {"command", TextList, PALMS_AT(command), "argv, run with no shell"},
    {"script", Text, PALMS_AT(script), "a shell command line, in place of command"},
    {"shell", Text, PALMS_AT(shell), "for script, in place of bash (on Windows, PowerShell)"},
    {"login", Flag, PALMS_AT(login), "read the user's profile first"},
    {"task_id", Name, PALMS_AT(task_id), "a name; an equal contract attaches to its live run"},
    {"replace", Flag, PALMS_AT(replace), "end the live run of that name first"},
    {"request_id", Name, PALMS_AT(request_id), "requests with the same value give one run"},
    {"cwd", Text, PALMS_AT(cwd), "the folder to run in"},
    {"host", Name, PALMS_AT(host), "run on this ssh destination; cwd is then a folder there"},
    {"slurm", Flag, PALMS_AT(slurm), "run as a Slurm batch job"},
    {"sbatch_args", TextList, PALMS_AT(sbatch_args), "options for sbatch; implies slurm"},
    {"env", Environment, PALMS_AT(env), "added to the environment; null unsets"},
    {"stdin", Text, PALMS_AT(stdin_text), "text for the command's input"},
    {"interactive", Choice, PALMS_AT(interactive),
     "keep the input open for send; pty gives a terminal", "no|pipe|pty"},
    {"lifetime", Choice, PALMS_AT(lifetime), "caller: stop the run when its caller is gone",
     "independent|caller"},
    {"leftovers", Choice, PALMS_AT(leftovers),
     "for processes that outlive the command (default kill)", "kill|keep"},
    {"queue", Name, PALMS_AT(queue), "a first-in-first-out queue, shared by all callers"},
    {"queue_slots", Number, PALMS_AT(queue_slots),
     "how many runs of the queue may go at once (default 1)", "", 1, 256},
    {"after", TextList, PALMS_AT(after), "runs that must succeed, or be ready, first"},
    {"port", Text, PALMS_AT(port), "auto or a number: sets $PORT, and implies ready.port"},
    {"ready.pattern", Pattern, PALMS_AT(ready.pattern), "a server is ready when a line matches"},
    {"ready.port", Number, PALMS_AT(ready.port), "or when this loopback port accepts", "", 1,
     65535},
    {"ready.command", Text, PALMS_AT(ready.command), "or when this script exits 0"},
    {"ready.url", Text, PALMS_AT(ready.url), "or when this loopback URL answers 2xx or 3xx"},
    {"ready.all", Flag, PALMS_AT(ready.all), "only when all of those hold"},
    {"retry.max", Number, PALMS_AT(retry.max), "further attempts after a failure", "", 0, 1000000},
    {"retry.backoff_ms", Duration, PALMS_AT(retry.backoff),
     "the first wait before one, which doubles (default 1000 ms)"},
    {"notify.pattern", Pattern, PALMS_AT(notify.pattern),
     "matching lines become notices while it runs"},
    {"notify.min_interval_ms", Duration, PALMS_AT(notify.min_interval),
     "between those notices (default 5000 ms)"},
    {"stop_signal", Text, PALMS_AT(stop_signal), "the polite stop (default SIGTERM)"},
    {"stop_command", Text, PALMS_AT(stop_command),
     "a script that runs first on a stop, for remote work"},
    {"exit_criteria.success_exit_codes", NumberList, PALMS_AT(exit_criteria.success_exit_codes),
     "exit codes that mean success (default 0)", "", 0, 0xFFFFFFFF},
    {"exit_criteria.success_pattern", Pattern, PALMS_AT(exit_criteria.success_pattern),
     "RE2 that some line must match"},
    {"exit_criteria.failure_pattern", Pattern, PALMS_AT(exit_criteria.failure_pattern),
     "RE2 that no line may match"},
    {"exit_criteria.stop_pattern", Pattern, PALMS_AT(exit_criteria.stop_pattern),
     "a matching line stops the run"},
    {"exit_criteria.max_duration_ms", Duration, PALMS_AT(exit_criteria.max_duration),
     "deadline (default none)", "", 1},
    {"exit_criteria.kill_on_timeout", Flag, PALMS_AT(exit_criteria.kill_on_timeout),
     "false: only a notice at the deadline (default true)"},
    {"exit_criteria.max_silence_ms", Duration, PALMS_AT(exit_criteria.max_silence),
     "one notice after this long without output", "", 1},
    {"exit_criteria.max_memory_bytes", Size, PALMS_AT(exit_criteria.max_memory_bytes),
     "memory cap for the whole tree, such as 2G", "", 1 << 20},
    {"exit_criteria.until_stopped", Flag, PALMS_AT(exit_criteria.until_stopped),
     "a watcher or server: a stop is its expected end"},
    {"exit_criteria.stop_grace_ms", Duration, PALMS_AT(exit_criteria.stop_grace),
     "from the polite stop to the forced one (default 5000 ms)"},
    {"output_policy.summary_last_n_lines", Number, PALMS_AT(output_policy.summary_last_n_lines),
     "closing lines in output (default 20)"},
    {"output_policy.max_bytes", Number, PALMS_AT(output_policy.max_bytes),
     "cap on output (default 4096)", "", 0, std::int64_t{1} << 20},
    {"output_policy.stream_to_agent", Flag, PALMS_AT(output_policy.stream_to_agent),
     "send output as progress while waiting"},
    {"output_policy.max_log_bytes", Number, PALMS_AT(output_policy.max_log_bytes),
     "cap on the stored log (default 64 MiB)"},
    {"guard.mode", Choice, PALMS_AT(guard.mode), "stage: run in a copy; off: no write guard",
     "journal|stage|off"},
    {"guard.writes", TextList, PALMS_AT(guard.writes), "globs of the files that it may write"},
    {"guard.on_edit", Choice, PALMS_AT(guard.on_edit), "refuse an edit of those, or end the run",
     "block|cancel"},
    {"guard.apply", Choice, PALMS_AT(guard.apply), "auto: apply the stage after a success",
     "ack|auto"},
    {"guard.share", TextList, PALMS_AT(guard.share), "ignored paths to link into the stage"},
};

#undef PALMS_AT

// They only choose the name that an error offers.
constexpr std::pair<std::string_view, std::string_view> guessed_names[] = {
    {"command", "cmd args argv arguments program"},
    {"task_id", "name id label"},
    {"cwd", "dir directory folder workdir working_dir working_directory"},
    {"host", "ssh remote machine hostname"},
    {"env", "environment variables"},
    {"stdin", "input"},
    {"interactive", "tty pty terminal"},
    {"after", "needs depends_on dependencies"},
    {"stop_signal", "signal"},
    {"retry.max", "retries max_retries attempts restart restarts max_restarts"},
    {"exit_criteria.max_memory_bytes", "memory max_memory memory_limit"},
    {"exit_criteria.max_duration_ms", "timeout timeout_ms timeout_seconds deadline time_limit"},
    {"output_policy.summary_last_n_lines", "tail lines"},
};

}  // namespace

std::string_view Field::group() const {
  const auto dot = path.find('.');
  return dot == std::string_view::npos ? std::string_view() : path.substr(0, dot);
}

std::string_view Field::name() const {
  return path.substr(path.find('.') + 1);
}

std::span<const Field> contract_fields() {
  return all_fields;
}

const Field* field_guessed_as(std::string_view word) {
  for (const auto& [path, names] : guessed_names) {
    const auto name = nearest(word, split(names, ' '));
    // A short name is one slip from too many others.
    if (word == name || (word.size() > 5 && is_slip_for(word, name)))
      return std::ranges::find(all_fields, path, &Field::path);
  }
  return nullptr;
}

}  // namespace palms::task
