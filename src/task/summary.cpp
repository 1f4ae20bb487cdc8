#include "task/summary.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "shell/script.hpp"
#include "shell/unwrap.hpp"

namespace palms::task {
namespace {

std::string sentence_ending(std::string_view text) {
  auto line = one_line(text, 200);
  while (line.ends_with('.')) line.pop_back();
  return line;
}

std::string explain_code(const Contract& contract, std::int64_t code,
                         const Circumstances& circumstances) {
  const auto& wanted = contract.exit_criteria.success_exit_codes;
  auto text = fmt::format("exit code {}", code);
  if (const auto& step = circumstances.steps.deciding; step && step->command != label_of(contract))
    text += fmt::format(" from `{}`", clip(step->command, 60));
  if (wanted != std::vector<std::int64_t>{0}) {
    text += fmt::format(", which is not in success_exit_codes [{}]",
                        clip(fmt::format("{}", fmt::join(wanted, ", ")), 60));
  }
  if (code > 128 && code < 160) {
    const auto name = circumstances.code_signal == fmt::format("SIG{}", code - 128)
                          ? ""
                          : circumstances.code_signal;
    text += fmt::format(
        " (by convention 128 + signal {}{}{}, as a shell reports for a child; PALMS saw only the "
        "code)",
        code - 128, name.empty() ? "" : ", ", name);
  }
  return text;
}

std::string describe_failure(const Contract& contract, const Record& record,
                             const Circumstances& circumstances) {
  const auto took = describe_duration(record.duration);
  const auto code = record.exit_code.value_or(0);
  switch (circumstances.unmet) {
    case Verdict::Unmet::FailurePattern:
      return fmt::format(
          "failed after {}: it exited with code {}, but line {} matched failure_pattern: {}", took,
          code, circumstances.matches.failure->number,
          sentence_ending(circumstances.matches.failure->line));
    case Verdict::Unmet::SuccessPattern:
      return fmt::format(
          "failed after {}: it exited with code {}, but no line matched success_pattern \"{}\"",
          took, code, one_line(contract.exit_criteria.success_pattern, 100));
    case Verdict::Unmet::Readiness:
      return fmt::format("failed after {}: it ended with {} before it was ready{}{}", took,
                         explain_code(contract, code, circumstances),
                         circumstances.cause.empty() ? "" : ", and ", circumstances.cause);
    default:
      return fmt::format("failed after {} with {}", took,
                         explain_code(contract, code, circumstances));
  }
}

std::string describe_stop(const Record& record) {
  const bool has_run = record.exit_code || (!record.job_id.empty() && record.duration > Millis(0));
  const auto when = has_run ? "after " + describe_duration(record.duration) : "before it started";
  const auto by = one_line(record.stop->by, 80);
  const auto reason = sentence_ending(record.stop->reason);
  if (record.status == Status::Timeout)
    return fmt::format("timed out {} and was stopped: {}", when, reason);
  if (record.status == Status::OutOfMemory)
    return fmt::format("ran out of memory {} and was killed: {}", when, reason);
  if (record.status == Status::Superseded)
    return fmt::format("was superseded by {} {}: {}", by, when, reason);
  return fmt::format("was stopped on purpose by {} {}: {}", by, when, reason);
}

std::string describe_end(const Contract& contract, const Record& record,
                         const Circumstances& circumstances) {
  const auto took = describe_duration(record.duration);
  switch (record.status) {
    case Status::Success:
      if (record.until_stopped)
        return fmt::format("ended by itself after {} with exit code {}", took, *record.exit_code);
      if (record.exit_code != 0)
        return fmt::format("succeeded in {} with exit code {}", took, *record.exit_code);
      return fmt::format("succeeded in {}", took);
    case Status::Failure: return describe_failure(contract, record, circumstances);
    case Status::Signaled:
      if (!circumstances.job_cause.empty())
        return fmt::format("was ended after {}: {}", took, circumstances.job_cause);
      return fmt::format("was ended by {} after {}; nobody asked PALMS for that{}", record.signal,
                         took,
                         circumstances.out_of_memory
                             ? ", and the kernel counted an out-of-memory kill while it ran"
                             : "");
    case Status::Crashed: return fmt::format("crashed with {} after {}", circumstances.cause, took);
    case Status::StartError: return fmt::format("could not start: {}", circumstances.cause);
    case Status::Skipped: return fmt::format("was skipped: {}", circumstances.cause);
    case Status::Lost:
      if (!circumstances.job_cause.empty())
        return fmt::format("is lost: {}, so nobody saw how it ended", circumstances.job_cause);
      return "is lost: its keeper died or the machine restarted, so nobody saw how it ended";
    default: return describe_stop(record);
  }
}

// What the contract asked to hear of, though it did not decide the status.
std::string describe_asides(const Contract& contract, const Record& record,
                            const Circumstances& circumstances) {
  const auto& criteria = contract.exit_criteria;
  std::string text;
  const auto& steps = circumstances.steps;
  if (record.status == Status::Success && !steps.failed.empty())
    text += ", but " + describe_failed_steps(steps.failed);
  if (record.status == Status::Success && !steps.cut_off.empty())
    text += fmt::format("; `{}` was cut off by its reader before its end", clip(steps.cut_off, 60));
  if (const auto line = circumstances.matches.stop_line; line && !record.stop)
    text += fmt::format("; line {} matched stop_pattern, but the exit came before the stop", *line);
  if (!criteria.kill_on_timeout && record.duration > criteria.max_duration.value_or(Millis::max()))
    text += fmt::format("; it overran the {} that it was given",
                        describe_duration(*criteria.max_duration));
  if (const auto killed = circumstances.killed_leftovers) {
    text += fmt::format("; PALMS killed {} that outlived it",
                        count_of(killed, "leftover process", "leftover processes"));
  }
  return text;
}

// Only a tool's own verbs and an interpreter's program: other arguments are the user's data, and
// could read as a verdict.
std::string name_of_command(const std::vector<std::string>& words) {
  std::string name(shell::program_in(words[0]));
  auto tool = shell::bare_program_name(name);
  tool.erase(tool.find_last_not_of("0123456789.") + 1);
  if (shell::is_listed(tool,
                       "python py pypy node tsx ruby perl php lua rscript sh bash zsh pwsh")) {
    for (std::size_t i = 1; i < words.size(); ++i) {
      const auto& word = words[i];
      if (word == "-m" && i + 1 < words.size()) return name + " -m " + words[i + 1];
      if (shell::is_listed(word, "-c -e -p --eval --test")) return name.append(" ").append(word);
      if (!word.starts_with('-') && word.find_first_of("./") != std::string::npos)
        return name.append(" ").append(shell::program_in(word));
    }
  } else if (shell::is_listed(
                 tool,
                 "cargo npm pnpm yarn npx bun deno go git make docker dotnet mvn gradle "
                 "gradlew pip uv poetry bundle bazel kubectl terraform")) {
    for (std::size_t i = 1; i < words.size() && !words[i].starts_with('-'); ++i) {
      name.append(" ").append(words[i]);
      if (!shell::is_listed(words[i], "run exec compose")) break;
    }
  }
  return name;
}

}  // namespace

std::string label_of(const Contract& contract) {
  constexpr std::size_t most_names = 3;
  constexpr std::size_t max_label_bytes = 60;
  constexpr std::string_view builtins = "cd set export source . : true echo printf";
  std::vector<std::string> names;
  const auto commands = shell::unwrapped(commands_of(contract));
  // What only prepares or reports is named where the script runs no program.
  const bool runs_program = std::ranges::any_of(commands, [&](const shell::SimpleCommand& command) {
    return !command.words.empty() && !shell::is_listed(command.words[0], builtins) &&
           command.words[0] != "exit";
  });
  for (const auto& command : commands) {
    if (command.words.empty() || names.size() > most_names ||
        shell::is_listed(command.words[0], runs_program ? builtins : "cd set export :"))
      continue;
    auto name = command.words[0].starts_with('[') ? "test" : name_of_command(command.words);
    if (std::ranges::find(names, name) == names.end()) names.push_back(std::move(name));
  }
  if (names.size() != 1 && !contract.task_id.empty())
    return one_line(contract.task_id, max_label_bytes);
  if (names.empty()) return fmt::format("`{}`", one_line(command_line(contract), max_label_bytes));
  if (names.size() > most_names) names.back() = "…";
  return one_line(fmt::format("{}", fmt::join(names, " + ")), max_label_bytes);
}

std::string summarise_end(const Contract& contract, const Record& record,
                          const Circumstances& circumstances) {
  auto summary =
      fmt::format("{} {}{}.", label_of(contract), describe_end(contract, record, circumstances),
                  describe_asides(contract, record, circumstances));
  // An answer from `stdin` is not echoed, so its question looks as open as one that got none.
  const bool answered = !contract.stdin_text.empty() && record.status == Status::Success;
  if (circumstances.missed_input && !answered) {
    summary +=
        R"( It seems to have asked for input: give it stdin, or set interactive to "pipe" or "pty".)";
  } else if (!circumstances.counts.empty() && record.status != Status::Terminated) {
    // After a stop on purpose, a count of errors would read as a verdict.
    summary.append(" ").append(circumstances.counts);
  }
  return summary;
}

std::string summarise_live(const Contract& contract, const Record& record,
                           const std::string& detail) {
  const auto age = describe_duration(record.duration);
  const auto state = record.status == Status::Queued ? std::string("is queued")
                     : record.status == Status::Ready
                         ? fmt::format("is ready, and has been running for {}", age)
                         : fmt::format("has been running for {}", age);
  const auto said = record.prompt.empty()
                        ? detail
                        : fmt::format("It waits for input: {}", one_line(record.prompt, 200));
  return fmt::format("{} {}.{}{}", label_of(contract), state, said.empty() ? "" : " ", said);
}

std::string summarise_unreachable(const Contract& contract, const Record& record,
                                  const std::string& cause, bool stop_is_pending) {
  return fmt::format("{} was last known as {}; {} is unreachable: {}. PALMS keeps trying{}.",
                     label_of(contract), name_of(record.status), contract.host,
                     sentence_ending(cause),
                     stop_is_pending ? ", and stops the run when the link is back" : "");
}

}  // namespace palms::task
