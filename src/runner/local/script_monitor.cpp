#include "runner/local/script_monitor.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/text.hpp"
#include "os/fs.hpp"
#include "os/named_pipe.hpp"
#include "os/path.hpp"
#include "output/masker.hpp"
#include "runner/local/pipe_helper.hpp"
#include "shell/probes.hpp"
#include "shell/script.hpp"
#include "shell/unwrap.hpp"

namespace palms::runner {
namespace {

constexpr std::size_t longest_argument = (std::size_t{128} << 10) - 1;  // Linux's
constexpr std::size_t longest_report = 4096;
constexpr std::size_t most_step_command_bytes = 200;

struct ShellLine {
  std::string_view shell;  // without a version, as in "bash-5.2"
  std::size_t script = 0;  // its place among the arguments
  bool plain = true;       // no option makes the shell print, skip or restrict what it reads
};

// Reads `SHELL OPTION… -c SCRIPT …`, where the shell is at `first`.
std::optional<ShellLine> read_shell_line(const std::vector<std::string>& arguments,
                                         std::size_t first) {
  const auto name = shell::program_in(arguments[first]);
  ShellLine line{.shell = name.substr(0, name.find_first_of("-0123456789"))};
  if (!shell::is_listed(line.shell, "bash zsh sh dash ash ksh mksh")) return std::nullopt;
  bool takes_script = false;
  auto at = first + 1;
  for (; at < arguments.size() && arguments[at].starts_with('-'); ++at) {
    const auto& word = arguments[at];
    if (shell::is_listed(word, "-- --login --norc --noprofile --no-rcs")) continue;
    if (word.starts_with("--")) return std::nullopt;
    takes_script |= word.find('c') != std::string::npos;
    line.plain &= word.find_first_not_of("-cefluxoE") == std::string::npos;
    if (word.ends_with('o') && ++at < arguments.size())
      line.plain &= shell::is_listed(arguments[at], "pipefail errexit nounset xtrace");
  }
  line.script = at;
  return takes_script && at < arguments.size() ? std::optional(line) : std::nullopt;
}

// The file has no name by the time that the text is in it, so nothing of it can be left behind.
Result<os::File> pass_by_file(std::string& script, const std::string& folder) {
  const auto path = os::join(folder, "script");
  auto file = os::File::open(path, os::File::Mode::Overwrite);
  PALMS_TRY(file);
  PALMS_TRY(os::remove_file(path));
  PALMS_TRY(file->write_at(0, "exec 3<&-; " + script));
  script = R"sh(eval "$(command -p cat <&3 || echo '
exit 126')")sh";
  return file;
}

}  // namespace

ScriptMonitor::ScriptMonitor(os::Loop& loop, const protocol::Launch& launch, OnCopy on_copy)
    : loop_(loop),
      folder_(launch.home.run(launch.manifest.run_id)),
      wrapped_(launch.manifest.from_prefix),
      on_copy_(std::move(on_copy)) {}

Result<os::File> ScriptMonitor::prepare(const task::Contract& contract, os::Program& program) {
  if (!os::has_named_pipes()) return os::File();
  // A login shell may stand before a command.
  const auto& command = contract.command;
  const auto first = command.empty() ? 0
                                     : program.arguments.size() - command.size() +
                                           shell::start_of_wrapped(command);
  const auto line = read_shell_line(program.arguments, first);
  if (!line) return os::File();
  auto& script = program.arguments[line->script];
  if (line->plain && shell::is_listed(line->shell, "bash zsh")) {
    const auto dialect = line->shell == "zsh" ? shell::Dialect::Zsh : shell::Dialect::Bash;
    auto probed =
        wrapped_ ? shell::instrument_wrapped(script, dialect) : shell::instrument(script, dialect);
    if (!probed) {
      unjudged_ = "it traces itself, or has syntax that PALMS does not read";
    } else if (!probed->steps.empty()) {
      auto text = std::move(probed->script);
      const auto watched = watch(std::move(*probed), dialect, contract, program.environment);
      if (watched) script = std::move(text);
      if (!watched) unjudged_ = watched.error().message;
    }
  }
  return script.size() > longest_argument ? pass_by_file(script, folder_) : os::File();
}

Result<> ScriptMonitor::watch(shell::Instrumented script, shell::Dialect dialect,
                              const task::Contract& contract, os::Environment& environment) {
  auto reports = make_pipe(reports_pipe);
  PALMS_TRY(reports);
  if (script.copies_output) {
    auto copies = make_pipe(copies_pipe);
    auto receipts = make_pipe(receipts_pipe);
    PALMS_TRY(copies);
    PALMS_TRY(receipts);
    receipts_ = std::move(*receipts);
    copies_.emplace(loop_, std::move(*copies)).read(on_copy_, [] {});
  }
  judge_.emplace(std::move(script.steps), contract.exit_criteria.success_exit_codes);
  reports_.emplace(loop_, std::move(*reports))
      .read([this](std::string_view bytes) { on_reports(bytes); }, [] {});
  environment[std::string(shell::probe::variable)] = shell::probe::definitions(
      dialect, os::join(folder_, reports_pipe), os::own_program().value_or(""),
      fmt::format("{} {}", pipe_helper_flag, shell_quote(folder_)));
  return {};
}

Result<os::File> ScriptMonitor::make_pipe(std::string_view name) {
  return os::make_named_pipe(pipes_.emplace_back(os::join(folder_, name)));
}

void ScriptMonitor::remove_pipes() {
  for (const auto& path : std::exchange(pipes_, {})) (void)os::remove_file(path);
}

void ScriptMonitor::on_reports(std::string_view bytes) {
  reported_bytes_ += bytes.size();
  const auto text = std::exchange(open_report_, {}).append(bytes);
  auto lines = split(text, '\n');
  open_report_ = lines.back().substr(0, longest_report);
  lines.pop_back();
  for (const auto line : lines) {
    if (line != copied_report || !copies_) {
      judge_->take(line);
      continue;
    }
    copies_->drain();
    on_copy_({});
    (void)receipts_.write("r");
  }
}

task::StepVerdict ScriptMonitor::conclude(std::optional<std::int64_t> shell_code,
                                          const std::vector<std::string>& secrets) {
  if (!judge_) return {.unjudged = unjudged_};
  reports_->drain();
  if (copies_) copies_->drain();
  remove_pipes();
  auto verdict = shell_code ? judge_->conclude(*shell_code) : judge_->so_far();
  const auto make_presentable = [&](std::string& command) {
    command = one_line(output::mask(command, secrets), most_step_command_bytes);
  };
  for (auto& step : verdict.failed) make_presentable(step.command);
  if (verdict.deciding) make_presentable(verdict.deciding->command);
  make_presentable(verdict.cut_off);
  return verdict;
}

}  // namespace palms::runner
