#include "agents/prefix/ending.hpp"

#include <fmt/format.h>

#include <string_view>

#include "task/lifecycle.hpp"
#include "task/step_judge.hpp"

namespace palms::agents {
namespace {

constexpr std::uint64_t most_unsummarised_bytes = std::uint64_t{16} << 10;

std::string remark_line(std::string_view text) {
  return fmt::format("palms: {}\n", text);
}

// The signal with which the call's own kill command seems to have ended it; else empty.
std::string self_inflicted_signal(const task::Record& record, const CallFacts& facts) {
  if (!facts.runs_kill) return {};
  if (facts.signal) return facts.signal->from_outside ? "" : facts.signal->name;
  const bool killed =
      record.status == task::Status::Signaled && task::looks_killed({.signal = record.signal});
  return killed ? record.signal : "";
}

std::string account_of(const task::Record& record) {
  auto text = remark_line(record.summary);
  if (!record.next.empty()) text += remark_line("next: " + record.next);
  return text;
}

// The line for a step whose failure the shell's exit code does not show; else empty.
std::string hidden_failure(const task::Record& record) {
  const auto shown = record.shell_exit_code.value_or(record.exit_code.value_or(0));
  if (record.failed_steps.empty() || (shown != 0 && !record.shell_exit_code)) return {};
  return remark_line(fmt::format("{}, which the shell's exit code {} does not show",
                                 task::describe_failed_steps(record.failed_steps), shown));
}

CallEnding plain_ending(const task::Record& record, const CallFacts& facts) {
  using enum task::Status;
  if (facts.signal) {
    const bool unsettled = record.status == Lost || !record.ended();
    return {facts.signal->exit_code, unsettled ? account_of(record) : ""};
  }
  if (record.status == Success) return {0, hidden_failure(record)};
  if (record.status == Terminated) return {0, account_of(record)};
  if (record.status == Lost || record.stop)
    return {task::exit_code_for(record), account_of(record)};
  if (record.shell_exit_code)
    return {static_cast<int>(*record.shell_exit_code), hidden_failure(record)};
  CallEnding ending{task::exit_code_for(record)};
  if (facts.output_bytes > most_unsummarised_bytes) {
    ending.remarks = remark_line(fmt::format("{} (run {})", record.summary, record.run_id));
    ending.remarks += record.output;
    if (!ending.remarks.ends_with('\n')) ending.remarks += '\n';
  }
  return ending;
}

}  // namespace

CallEnding ending_of(const task::Record& record, const CallFacts& facts) {
  auto ending = plain_ending(record, facts);
  if (const auto signal = self_inflicted_signal(record, facts); !signal.empty()) {
    ending.remarks += remark_line(fmt::format(
        "this call was ended by {}, most likely from its own kill command: its pattern matched its "
        "own shell, whose command line holds the command's text. The rest of the call may not have "
        "run. Kill by pid, or write the pattern so that it misses itself, as in '[n]ame'.",
        signal));
  }
  if (facts.output_refused) {
    ending.remarks += remark_line(fmt::format(
        "some output could not be written here; to read it, call palms log {}", record.run_id));
  }
  return ending;
}

}  // namespace palms::agents
