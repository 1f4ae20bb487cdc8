#include "guard/journal/blame.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "os/path.hpp"

namespace palms::guard {
namespace {

constexpr std::array<std::string_view, 23> reading_programs{
    "[",  "cat", "cd", "date",  "diff", "echo", "false", "grep",  "head", "ls",   "pgrep", "printf",
    "ps", "pwd", "rg", "sleep", "stat", "tail", "test",  "touch", "true", "wait", "wc"};
constexpr std::array<std::string_view, 4> reading_git_commands{"status", "diff", "log", "show"};
constexpr std::array<std::string_view, 5> reading_palms_verbs{"wait", "list", "show", "log",
                                                              "events"};

bool only_reads(const shell::SimpleCommand& command) {
  const auto among = [](const auto& names, std::string_view name) {
    return std::ranges::find(names, name) != names.end();
  };
  const auto is_file = [](const std::string& target) { return target != "/dev/null"; };
  if (std::ranges::any_of(command.redirected_to, is_file)) return false;
  if (command.words.empty()) return true;
  const auto program = os::file_name_of(command.words[0]);
  const auto verb = command.words.size() > 1 ? std::string_view(command.words[1]) : "";
  if (program == "git") return among(reading_git_commands, verb);
  if (program == "palms") return among(reading_palms_verbs, verb);
  return among(reading_programs, command.words[0]);
}

}  // namespace

std::optional<Blame> blame_for(const Edit& edit, Period write, std::span<const RunSpan> runs,
                               std::span<const Period> shell_calls) {
  const auto could_revert = [&](const Period& call) {
    return call.from >= edit.at && call.from <= write.to && call.to >= write.from;
  };
  bool sure = edit.hooked && std::ranges::none_of(shell_calls, could_revert);
  Blame finite;
  Blame servers{.kind = task::Conflict::Kind::Overwritten, .servers = true};
  for (const auto& run : runs) {
    if (!run.at_work || run.mode == task::GuardMode::Stage) continue;
    if (run.at_work->from > edit.at) {
      // A command that was started after the edit is a shell call by another way.
      sure = sure && (run.until_stopped || !run.may_write || !could_revert(*run.at_work));
    } else if (run.at_work->to >= write.from && run.mode == task::GuardMode::Journal) {
      (run.until_stopped ? servers : finite).run_ids.push_back(run.run_id);
    }
  }
  if (sure) finite.kind = task::Conflict::Kind::Overwritten;
  if (!finite.run_ids.empty()) return finite;
  if (sure && !servers.run_ids.empty()) return servers;
  return std::nullopt;
}

bool may_write_files(const std::vector<shell::SimpleCommand>& script) {
  return script.empty() || !std::ranges::all_of(script, only_reads);
}

}  // namespace palms::guard
