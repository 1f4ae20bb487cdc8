#include "cli/arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include <charconv>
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

// What follows the name in `--name=VALUE` or `-nVALUE`.
std::optional<std::string> attached_value(const std::string& word) {
  if (word[1] != '-') return word.size() > 2 ? std::optional(word.substr(2)) : std::nullopt;
  const auto equals = word.find('=');
  return equals == std::string::npos ? std::nullopt : std::optional(word.substr(equals + 1));
}

Result<std::string> switch_value(const Flag& flag, std::string_view word,
                                 const std::string& given) {
  const auto value = given.empty() ? "true" : lower_ascii(given);
  if (value != "true" && value != "false") {
    return fail(Errc::BadInput, fmt::format("--{} must be true or false, not \"{}\"", flag.name,
                                            one_line(given, 60)));
  }
  const auto name = word.substr(0, word.find('=')).substr(2);
  const bool negated =
      word[1] == '-' && name != flag.name && std::ranges::count(flag.aliases, name) == 0;
  return (value == "true") != negated ? "true" : "false";
}

// Takes the flag that `words` starts with, and its value, off the front.
Result<std::string> take_value(const Syntax& syntax, const Flag& flag,
                               std::span<const std::string>& words) {
  const auto& word = words.front();
  auto value = attached_value(word);
  words = words.subspan(1);
  const std::string_view next = words.empty() ? "--" : std::string_view(words.front());
  const bool is_switch = flag.value.empty();
  const bool takes_next =
      is_switch ? word[1] == '-' && syntax.operands.max == 0 && (next == "true" || next == "false")
                : next != "--";
  if (!value && takes_next) {
    value = next;
    words = words.subspan(1);
  }
  if (is_switch) return switch_value(flag, word, value.value_or(""));
  if (value) return *value;
  return fail(Errc::BadInput, fmt::format("{0} needs a value: {0} {1}", word, flag.value));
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
  Arguments arguments;
  while (!words.empty() && words.front() != "--") {
    const auto& word = words.front();
    if (const auto* flag = flag_spelled(syntax, word)) {
      auto value = take_value(syntax, *flag, words);
      PALMS_TRY(value);
      arguments.settings.push_back({flag->name, std::move(*value)});
    } else if (looks_like_flag(word)) {
      return refuse_flag(verb, syntax, word);
    } else if (syntax.takes_command) {
      return fail(Errc::BadInput,
                  fmt::format("unexpected \"{}\": the command goes after \"--\", as in `palms {} "
                              "-- make test`, and a flag's value is one word",
                              one_line(word, 80), verb));
    } else {
      arguments.operands.push_back(word);
      words = words.subspan(1);
    }
  }
  auto& tail = syntax.takes_command ? arguments.command : arguments.operands;
  if (!words.empty()) tail.insert(tail.end(), words.begin() + 1, words.end());
  if (!arguments.on("help")) PALMS_TRY(count_operands(verb, syntax.operands, arguments.operands));
  return arguments;
}

std::optional<std::string> Arguments::value(std::string_view name) const {
  const auto last = std::ranges::find(settings.rbegin(), settings.rend(), name, &Setting::name);
  if (last == settings.rend()) return std::nullopt;
  return last->value;
}

Result<std::optional<Millis>> Arguments::duration(std::string_view name) const {
  const auto text = value(name);
  if (!text) return std::nullopt;
  return duration_of({std::string(name), *text});
}

Result<std::optional<std::int64_t>> Arguments::number(std::string_view name,
                                                      std::int64_t min) const {
  const auto text = value(name);
  if (!text) return std::nullopt;
  std::int64_t parsed = 0;
  const char* end = text->data() + text->size();
  const auto read = std::from_chars(text->data(), end, parsed);
  if (read.ec != std::errc() || read.ptr != end || parsed < min) {
    return fail(Errc::BadInput,
                fmt::format("--{} must be a whole number of at least {}, not \"{}\"", name, min,
                            one_line(*text, 60)));
  }
  return parsed;
}

Result<Millis> duration_of(const Arguments::Setting& setting) {
  if (const auto time = parse_duration(setting.value)) return *time;
  const auto* rule = setting.value.starts_with('-') ? "must not be negative"
                                                    : "must be a time such as 500ms, 30s or 1h30m";
  return fail(Errc::BadInput, fmt::format("--{} {}, but is \"{}\"", setting.name, rule,
                                          one_line(setting.value, 60)));
}

}  // namespace palms::cli
