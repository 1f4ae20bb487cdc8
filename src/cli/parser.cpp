// The only file that includes CLI11, which is slow to compile.
#include "cli/parser.hpp"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <map>

#include "base/text.hpp"

namespace palms::cli {
namespace {

bool looks_like_flag(std::string_view word) {
  return word.size() > 1 && word[0] == '-' && (word[1] < '0' || word[1] > '9');
}

// The flag that `word` spells, with or without a value attached.
const Flag* flag_spelled(const Syntax& syntax, std::string_view word) {
  if (!looks_like_flag(word)) return nullptr;
  const auto name = word.substr(0, word.find('=')).substr(2);
  const auto found = std::ranges::find_if(syntax.flags, [&](const Flag& flag) {
    if (word[1] != '-') return flag.letter == word[1] && (word.size() == 2 || !flag.value.empty());
    const auto is_name = [&](std::string_view known) {
      return name == known ||
             (flag.value.empty() && name.starts_with("no-") && name.substr(3) == known);
    };
    return is_name(flag.name) || std::ranges::any_of(flag.aliases, is_name);
  });
  return found == syntax.flags.end() ? nullptr : &*found;
}

tl::unexpected<Error> refuse_flag(std::string_view verb, const Syntax& syntax,
                                  std::string_view word) {
  word = word.substr(0, word.find('='));
  std::vector<std::string_view> names;
  names.reserve(syntax.flags.size());
  for (const auto& flag : syntax.flags) names.emplace_back(flag.name);
  const auto bare = lower_ascii(word.substr(std::min(word.find_first_not_of('-'), word.size())));
  std::string meant(nearest(bare, names));
  if (bare.size() < 2 || !is_slip_for(bare, meant))
    meant = syntax.guess_flag == nullptr ? "" : syntax.guess_flag(bare);
  std::string advice;
  if (!meant.empty()) {
    advice = "; the nearest known one is --" + meant;
  } else if (syntax.operands.max > 0 && !word.starts_with("--")) {
    advice = R"(; a word that starts with a dash and is no flag goes after "--")";
  }
  return fail(Errc::BadInput, fmt::format("unknown flag {}{}. See `palms {} --help`",
                                          one_line(word, 80), advice, verb));
}

// The words before "--", as CLI11 needs them, and the flags that they use.
struct Spelling {
  std::vector<std::string> words;
  std::vector<const Flag*> flags;
  std::span<const std::string> rest;
};

// CLI11 would read `--x=` as `--x` and take the next word, and knows no `--switch false`.
Result<Spelling> respell(std::string_view verb, const Syntax& syntax,
                         std::span<const std::string> words) {
  Spelling spelling;
  std::size_t at = 0;
  for (; at < words.size() && words[at] != "--"; ++at) {
    const auto& word = words[at];
    const auto* flag = flag_spelled(syntax, word);
    if (flag == nullptr && looks_like_flag(word)) return refuse_flag(verb, syntax, word);
    if (flag == nullptr && syntax.takes_command) {
      return fail(Errc::BadInput,
                  fmt::format("unexpected \"{}\": the command goes after \"--\", as in `palms {} "
                              "-- make test`, and a flag's value is one word",
                              one_line(word, 80), verb));
    }
    spelling.words.push_back(word);
    if (flag == nullptr) continue;
    if (std::ranges::count(spelling.flags, flag) == 0) spelling.flags.push_back(flag);
    const auto equals = word.find('=');
    const bool bare = word[1] == '-' ? equals == std::string::npos : word.size() == 2;
    const std::string_view next = at + 1 < words.size() ? std::string_view(words[at + 1]) : "--";
    if (flag->value.empty()) {
      const bool has_word = syntax.operands.max == 0 && (next == "true" || next == "false");
      if (bare && has_word && word[1] == '-') spelling.words.back() += "=" + words[++at];
    } else if (bare && next == "--") {
      return fail(Errc::BadInput, fmt::format("{0} needs a value: {0} {1}", word, flag->value));
    } else if (bare) {
      spelling.words.push_back(words[++at]);
    } else if (word[1] == '-' && equals + 1 == word.size()) {
      spelling.words.emplace_back();
    }
  }
  spelling.rest = words.subspan(std::min(at + 1, words.size()));
  return spelling;
}

CLI::Option* declare(CLI::App& app, const Flag& flag) {
  std::string names = flag.letter == 0 ? "" : fmt::format("-{},", flag.letter);
  const auto add = [&](const std::string& name) {
    names += flag.value.empty() ? fmt::format("--{0},!--no-{0},", name) : "--" + name + ",";
  };
  add(flag.name);
  for (const auto& alias : flag.aliases) add(alias);
  names.pop_back();
  return (flag.value.empty() ? app.add_flag(names) : app.add_option(names))->take_all();
}

Result<std::string> switch_value(const Flag& flag, const std::string& given) {
  auto word = lower_ascii(given);
  if (word == "true" || word == "false") return word;
  return fail(Errc::BadInput, fmt::format("--{} must be true or false, not \"{}\"", flag.name,
                                          one_line(given, 60)));
}

// Only the flags in use are declared: declaring all of them would show in a run's round trip.
Result<Arguments> read_spelling(Spelling spelling) {
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  struct Declared {
    const Flag* flag = nullptr;
    std::size_t taken = 0;
  };
  std::map<const CLI::Option*, Declared> declared;
  for (const auto* flag : spelling.flags) declared[declare(app, *flag)].flag = flag;
  std::ranges::reverse(spelling.words);
  try {
    app.parse(spelling.words);
  } catch (const CLI::ParseError& error) {
    return fail(Errc::BadInput, error.what());
  }
  Arguments arguments{.operands = app.remaining()};
  for (const auto* option : app.parse_order()) {
    auto& [flag, taken] = declared.at(option);
    Result<std::string> value = option->results().at(taken++);
    if (flag->value.empty()) value = switch_value(*flag, *value);
    PALMS_TRY(value);
    arguments.settings.push_back({flag->name, std::move(*value)});
  }
  return arguments;
}

Result<> count_operands(std::string_view verb, const Operands& wanted,
                        const std::vector<std::string>& given) {
  if (given.size() < wanted.min) {
    return fail(Errc::BadInput,
                fmt::format("{0} needs {1}. See `palms {0} --help`", verb, wanted.name));
  }
  if (given.size() > wanted.max) {
    return fail(
        Errc::BadInput,
        fmt::format("unexpected \"{}\"{}. See `palms {} --help`", one_line(given[wanted.max], 80),
                    wanted.max == 0 ? "" : "; a value with spaces needs quotes", verb));
  }
  return {};
}

}  // namespace

Result<Arguments> parse_arguments(std::string_view verb, const Syntax& syntax,
                                  std::span<const std::string> words) {
  auto spelling = respell(verb, syntax, words);
  PALMS_TRY(spelling);
  const auto rest = spelling->rest;
  auto arguments = spelling->flags.empty() ? Arguments{.operands = std::move(spelling->words)}
                                           : read_spelling(std::move(*spelling));
  PALMS_TRY(arguments);
  auto& tail = syntax.takes_command ? arguments->command : arguments->operands;
  tail.insert(tail.end(), rest.begin(), rest.end());
  if (!arguments->on("help")) PALMS_TRY(count_operands(verb, syntax.operands, arguments->operands));
  return arguments;
}

}  // namespace palms::cli
