#include "shell/programs.hpp"

#include <algorithm>
#include <locale>
#include <span>

#include "shell/script.hpp"
#include "shell/unwrap.hpp"

namespace palms::shell {
namespace {

constexpr std::string_view silent_builtins =
    "echo printf print export unset set shopt setopt unsetopt local declare typeset readonly shift "
    "read mapfile readarray getopts let trap umask ulimit hash unalias disown jobs pwd dirs break "
    "continue return exit exec wait";
constexpr std::string_view searchers = "grep egrep fgrep zgrep rg ag pgrep pidof lsof which type";
constexpr std::string_view other_reporters =
    "tail head tee cat wc sort uniq cut tr sed awk gawk jq yq column nl tac rev fold fmt paste "
    "less "
    "more bat xxd od hexdump strings ts diff cmp comm ls tree find stat file du df free ps ss "
    "netstat "
    "date uptime whoami id hostname uname env printenv basename dirname realpath readlink md5sum "
    "sha1sum sha256sum shasum sleep kill pkill killall";

using Arguments = std::span<const std::string>;

bool has_option(Arguments arguments, std::string_view letters, std::string_view long_names) {
  return std::ranges::any_of(arguments, [&](std::string_view word) {
    if (word.starts_with("--")) return is_listed(word.substr(0, word.find('=')), long_names);
    return word.starts_with('-') && word.find_first_of(letters) != std::string_view::npos;
  });
}

bool has_text(Arguments arguments, std::string_view text) {
  return std::ranges::any_of(arguments,
                             [&](const auto& word) { return word.find(text) != word.npos; });
}

bool names_no_file(Arguments arguments) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (!arguments[i].starts_with('-')) return false;
    if (is_listed(arguments[i], "-n -c --lines --bytes")) ++i;
  }
  return true;
}

bool only_reports(std::string_view program, Arguments arguments) {
  const auto verb = arguments.empty() ? std::string_view() : std::string_view(arguments.front());
  if (program == "git")
    return is_listed(verb, "status diff log show grep rev-parse ls-files --no-pager");
  if (is_listed(program, "docker podman kubectl")) return is_listed(verb, "logs ps get images");
  if (program == "sed") return !has_option(arguments, "i", "--in-place");
  if (program == "find") return !has_text(arguments, "-exec") && !has_text(arguments, "-delete");
  if (program.ends_with("sum") && has_option(arguments, "c", "--check")) return false;
  return is_listed(program, searchers) || is_listed(program, other_reporters);
}

Traits traits_of_program(std::string_view program, Arguments arguments) {
  Traits traits;
  if (is_listed(program, "echo printf")) traits.stage.role = Role::Silent;
  if (!only_reports(program, arguments)) return traits;
  const bool greps = is_listed(program, "grep egrep fgrep rg");
  const bool searches =
      is_listed(program, searchers) || (program == "git" && arguments[0] == "grep");
  const bool compares =
      is_listed(program, "diff cmp") || (program == "git" && arguments[0] == "diff");
  traits.stage = {.role = Role::Report,
                  .answer = searches || compares ? 1 : 0,
                  .searches = searches || is_listed(program, "kill pkill killall"),
                  .reads_all = is_listed(program, "sort tail tac wc")};
  traits.quits_early = program == "head" ||
                       (greps && has_option(arguments, "qml",
                                            "--quiet --silent --max-count --files-with-matches")) ||
                       (program == "sed" && has_text(arguments, "q")) ||
                       (program.ends_with("awk") && has_text(arguments, "exit"));
  traits.is_tail = program == "tail" && names_no_file(arguments) && !has_text(arguments, "+");
  traits.selects = (greps && !traits.quits_early) || is_listed(program, "tee cat tail");
  return traits;
}

// `x=$(make)` has the exit code of make.
Traits traits_of_assignments(const Command& command) {
  const auto& inner = command.assignments.back().substituted;
  if (!inner.empty() && !inner.back().background) {
    const auto& last = inner.back().pipelines.back().stages.back();
    if (last.form == Command::Form::Simple && !last.words.empty()) {
      const auto traits = traits_of(last);
      if (traits.stage.role == Role::Work && !traits.builtin)
        return {.stage = {.role = Role::Setup}};
    }
  }
  return {.stage = {.role = Role::Silent}, .builtin = true};
}

Traits traits_of_words(const Command& command) {
  const auto name = name_of(command);
  const bool has_operand = command.words.size() > 1;
  if (name == "wait" && has_operand) return {.stage = {.relays_signal = true}};
  if (is_listed(name, "[ test")) return {.stage = {.answer = 1}, .builtin = true};
  if (is_listed(name, "true : eval")) return {.builtin = true};
  if (is_listed(name, "cd pushd popd source ."))
    return {.stage = {.role = Role::Setup}, .builtin = true};
  if (is_listed(name, silent_builtins) && !(name == "exec" && has_operand))
    return {.stage = {.role = Role::Silent}, .builtin = true};
  SimpleCommand written;
  for (const auto& word : command.words) written.words.push_back(word.value);
  const auto inner = unwrapped({written});
  if (inner.empty() && is_listed(name, "command env"))  // command -v, or env alone
    return {.stage = {.role = Role::Report, .answer = 1, .searches = true}};
  // What a script of its own does is not looked into.
  if (inner.size() != 1 || inner[0].words.empty() || !inner[0].scope.empty()) return {};
  auto traits =
      traits_of_program(program_in(inner[0].words[0]), Arguments(inner[0].words).subspan(1));
  if (name == "xargs")
    traits = {.stage = {.role = traits.stage.role, .answer = traits.stage.answer != 0 ? 123 : 0}};
  traits.builtin = is_listed(name, "kill type");
  return traits;
}

}  // namespace

Traits traits_of(const Command& command) {
  Traits traits{.stage = {.role = Role::Silent}, .builtin = true};
  if (command.form == Command::Form::Test) traits.stage = {.answer = 1};
  if (!command.assignments.empty()) traits = traits_of_assignments(command);
  if (!command.words.empty()) traits = traits_of_words(command);
  auto& text = traits.stage.command;
  for (const auto& word : command.words) text.append(text.empty() ? "" : " ").append(word.text);
  if (text.empty()) text = command.text;
  return traits;
}

std::string_view name_of(const Command& command) {
  if (command.form != Command::Form::Simple || command.words.empty()) return {};
  return command.words.front().value;
}

bool ends_in_question(const Command& command) {
  if (command.bodies.empty()) return traits_of(command).stage.answer == 1;
  return std::ranges::any_of(command.bodies, [](const List& body) {
    if (body.empty()) return false;
    const auto& lines = body.back().pipelines;
    return std::ranges::any_of(lines, [&](const Pipeline& line) {
      const auto& last = line.stages.back();
      const bool asks = &line != &lines.back() || line.stages.size() > 1 || !last.bodies.empty();
      return asks && (last.form == Command::Form::Arithmetic || ends_in_question(last));
    });
  });
}

bool gives_up(const Command& command) {
  if (command.form == Command::Form::Group && !command.bodies[0].empty())
    return gives_up(command.bodies[0].back().pipelines.back().stages.back());
  if (!is_listed(name_of(command), "exit return")) return name_of(command) == "false";
  return command.words.size() == 1 || command.words[1].value != "0";
}

bool reads_last_argument(std::string_view text) {
  for (auto at = text.find('$'); at != std::string_view::npos; at = text.find('$', at + 1)) {
    const auto rest = text.substr(at + 1);
    const bool longer_name =
        rest.size() > 1 && (rest[1] == '_' || std::isalnum(rest[1], std::locale::classic()));
    if ((rest.starts_with('_') && !longer_name) || rest.starts_with("{_")) return true;
  }
  return false;
}

bool accepts(const Command& command) {
  return is_listed(name_of(command), "exit return") && command.words.size() == 2 &&
         command.words[1].value == "0";
}

}  // namespace palms::shell
