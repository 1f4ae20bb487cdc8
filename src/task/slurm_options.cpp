#include "task/slurm_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "base/text.hpp"

namespace palms::task {
namespace {

struct RefusedOption {
  std::string_view name;
  char letter;
  std::string_view why;
};

constexpr std::string_view output_is_logged = "the job's output goes to the run's log";
constexpr std::string_view submits_nothing = "it submits no job";

constexpr RefusedOption refused_options[] = {
    {"array", 'a', "a run is one job; start a run for each index"},
    {"chdir", 'D', "use cwd"},
    {"error", 'e', output_is_logged},
    {"help", 'h', submits_nothing},
    {"input", 'i', "use stdin, or `<` in a script"},
    {"output", 'o', output_is_logged},
    {"quiet", 'Q', "it hides the job's id"},
    {"test-only", 0, submits_nothing},
    {"usage", 0, submits_nothing},
    {"version", 'V', submits_nothing},
    {"wait", 'W', "PALMS waits for the job by itself"},
    {"wrap", 0, "give the command as command or script"},
};

// After these, the next word is not a value.
constexpr std::string_view letters_without_value = "HOsvk";
constexpr std::string_view names_without_value =
    "contiguous exclusive get-user-env hold ignore-pbs nice no-kill no-requeue overcommit "
    "oversubscribe parsable propagate reboot requeue spread-job use-min-nodes verbose";

struct OptionWord {
  const RefusedOption* refused = nullptr;
  bool takes_next = false;
};

// As getopt reads it: a long name may be cut short, and letters may be joined.
OptionWord read_option(std::string_view word) {
  const auto find = [](const auto& matches) -> const RefusedOption* {
    const auto* found = std::ranges::find_if(refused_options, matches);
    return found == std::end(refused_options) ? nullptr : found;
  };
  if (word.starts_with("--")) {
    const auto name = word.substr(2, word.find('=') - 2);
    const auto is_meant = [&](std::string_view whole) { return whole.starts_with(name); };
    return {find([&](const RefusedOption& option) { return is_meant(option.name); }),
            word.find('=') == std::string_view::npos &&
                std::ranges::none_of(split(names_without_value, ' '), is_meant)};
  }
  const auto at = word.find_first_not_of(letters_without_value, 1);
  if (at == std::string_view::npos || word.find('k') < at) return {};  // -k may have a joined value
  return {find([&](const RefusedOption& option) { return option.letter == word[at]; }),
          at + 1 == word.size()};
}

// Returns whether it met --output or --error, which only `allows_output` lets pass.
Result<bool> check_options(std::span<const std::string> words, std::string_view place,
                           bool allows_output) {
  bool names_output = false;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const auto& word = words[i];
    // sbatch would take it for the script to run, or for the next part of a heterogeneous job.
    if (!word.starts_with('-') || word == "-" || word == "--") {
      return fail(Errc::BadInput,
                  fmt::format(R"({} may hold only options such as "--time=10", and "{}" is none)",
                              place, one_line(word, 80)));
    }
    const auto [refused, takes_next] = read_option(word);
    if (refused != nullptr && (!allows_output || refused->why != output_is_logged)) {
      return fail(Errc::BadInput,
                  fmt::format("{} cannot have --{}: {}", place, refused->name, refused->why));
    }
    names_output |= refused != nullptr;
    if (takes_next && i + 1 < words.size() && !words[i + 1].starts_with('-')) ++i;
  }
  return names_output;
}

std::vector<std::string> words_of_directive(std::string_view text) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t at = 0; at < text.size() && (quote != 0 || text[at] != '#'); ++at) {
    const char letter = text[at];
    const bool was_in_word =
        std::exchange(in_word, quote != 0 || (letter != ' ' && letter != '\t'));
    if (!in_word) continue;
    if (!was_in_word) words.emplace_back();
    if (letter == '\\' && at + 1 < text.size()) {
      words.back() += text[++at];
    } else if (quote != 0 ? letter == quote : letter == '"' || letter == '\'') {
      quote = quote != 0 ? '\0' : letter;
    } else {
      words.back() += letter;
    }
  }
  return words;
}

}  // namespace

Result<std::vector<Directive>> directives_in(std::string_view script) {
  constexpr std::string_view mark = "#SBATCH";
  std::vector<Directive> directives;
  for (auto line : split(script, '\n')) {
    line = trim(line);
    if (!line.empty() && !line.starts_with('#')) break;
    if (!line.starts_with(mark)) continue;
    auto words = words_of_directive(line.substr(mark.size()));
    const auto names_output = check_options(words, "an #SBATCH line", true);
    PALMS_TRY(names_output);
    directives.push_back({std::string(line), std::move(words), *names_output});
  }
  return directives;
}

Result<> check_slurm(const Contract& contract) {
  constexpr std::string_view only_files = "a job shares only files with this machine";
  constexpr std::string_view use_pattern = "the job is on another node; use ready.pattern";
  const struct {
    bool given;
    std::string_view name;
    std::string_view why;
  } fields[] = {{contract.guard.mode == GuardMode::Stage, "guard.mode \"stage\"",
                 "the node may not see the stage"},
                {contract.interactive != Interactive::No, "interactive", only_files},
                {contract.leftovers == Leftovers::Keep, "leftovers \"keep\"",
                 "Slurm ends a job's processes with the job"},
                {!contract.port.empty(), "port", only_files},
                {contract.ready.port != 0, "ready.port", use_pattern},
                {!contract.ready.url.empty(), "ready.url", use_pattern},
                {!contract.ready.command.empty(), "ready.command", use_pattern}};
  for (const auto& [given, name, why] : fields) {
    if (given)
      return fail(Errc::BadInput, fmt::format("{} cannot be used with slurm: {}", name, why));
  }
  PALMS_TRY(check_options(contract.sbatch_args, "sbatch_args", false));
  PALMS_TRY(directives_in(contract.script));
  return {};
}

}  // namespace palms::task
