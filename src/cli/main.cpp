#include "cli/main.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "base/json.hpp"
#include "base/text.hpp"
#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "cli/help.hpp"
#include "cli/layout.hpp"
#include "cli/verbs.hpp"
#include "os/system.hpp"
#include "shell/script.hpp"

namespace palms::cli {
namespace {

// Decided without the parser, since it must also hold for a line that does not parse.
bool asks_for_json(std::span<const std::string> words) {
  return std::any_of(words.begin(), std::ranges::find(words, "--"), [](const std::string& word) {
    return word == "--json" || word == "--json=true";
  });
}

// What an unknown first word stands for, or nothing.
std::string_view meant_by(const std::string& word) {
  static constexpr std::pair<std::string_view, std::string_view> of_other_tools[] = {
      {"run", "exec"},          {"start", "add spawn submit"}, {"stop", "cancel abort terminate"},
      {"list", "jobs"},         {"show", "info inspect get"},  {"log", "tail cat output"},
      {"clean", "rm prune gc"}, {"setup", "init install"},     {"--version", "-v"}};
  for (const auto& [name, others] : of_other_tools) {
    if (shell::is_listed(word, others)) return name;
  }
  std::vector<std::string_view> names{"--help", "--version"};
  for (const auto& verb : all_verbs()) names.push_back(verb.name);
  const auto best = nearest(word, names);
  return is_slip_for(word, best) ? best : "";
}

// The names that agents type from habit. `palms status` lists, unless it names a run.
std::string without_alias(const std::string& name, std::span<const std::string> words) {
  const auto is_operand = [](const std::string& word) { return !word.starts_with('-'); };
  const auto operand = std::ranges::find_if(words, is_operand);
  const bool names_run =
      operand != words.end() && (operand == words.begin() || *std::prev(operand) == "--json");
  if (name == "status") return names_run ? "show" : "list";
  if (name == "ps" || name == "ls") return "list";
  if (name == "logs") return "log";
  return name == "kill" ? "stop" : name;
}

Result<const Verb*> verb_named(std::string_view name) {
  const auto verbs = all_verbs();
  const auto found = std::ranges::find(verbs, name, &Verb::name);
  if (found != verbs.end()) return &*found;
  const auto shown = one_line(name, 80);
  const auto meant = meant_by(lower_ascii(name));
  const bool is_flag = name.starts_with('-');
  if (is_flag && meant.empty()) {
    return fail(Errc::BadInput,
                fmt::format("a command comes first, as in `palms run {} …`", shown));
  }
  const auto advice = meant.empty() ? fmt::format("to run a program, use `palms run -- {}`", shown)
                                    : fmt::format("the nearest known one is \"{}\"", meant);
  return fail(Errc::BadInput, fmt::format("unknown {} \"{}\"; {}. See `palms --help`",
                                          is_flag ? "flag" : "command", shown, advice));
}

Result<int> print_text(const std::string& text) {
  return print(text).map([] { return 0; });
}

Result<int> dispatch(std::span<const std::string> all_words) {
  std::vector<std::string> words(all_words.begin(), all_words.end());
  const auto first = std::ranges::find_if(words, [](const auto& word) { return word != "--json"; });
  if (first == words.end()) {
    if (words.empty()) print_aside(overview_help(style_of(os::standard_error())) + "\n");
    return fail(Errc::BadInput, "no command was given; try `palms run -- make`");
  }
  const std::string name = std::move(*first);
  words.erase(first);

  if (name == "--version" || name == "-V" || name == "version") {
    return print_text(asks_for_json(words) ? json_line({{"version", PALMS_VERSION}})
                                           : "palms " PALMS_VERSION "\n");
  }
  const bool asks_for_help = name == "--help" || name == "-h" || name == "help";
  if (asks_for_help && (words.empty() || words[0].starts_with('-'))) {
    return print_text(overview_help(output_style()));
  }
  const auto verb = verb_named(without_alias(asks_for_help ? words[0] : name, words));
  PALMS_TRY(verb);
  if (asks_for_help) return print_text(verb_help(**verb, output_style()));
  const auto arguments = parse_arguments(name, syntax_of(**verb), words);
  PALMS_TRY(arguments);
  if (arguments->on("help")) return print_text(verb_help(**verb, output_style()));
  return (*verb)->perform(*arguments);
}

}  // namespace

int run_command_line(std::span<const std::string> words) {
  const auto code = dispatch(words);
  return code ? *code : report_error(code.error(), words);
}

int report_error(const Error& error, std::span<const std::string> words) {
  if (is_reader_gone(error)) return exit_reader_gone;
  const Json object{{"error", {{"code", name_of(error.code)}, {"message", error.message}}}};
  if (!asks_for_json(words) || !print(json_line(object))) {
    const auto style = style_of(os::standard_error());
    print_aside(style.paint(Tone::Bad, "palms:") + " " + printable_lines(error.message));
  }
  return exit_fault;
}

}  // namespace palms::cli
