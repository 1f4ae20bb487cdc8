#include "output/secret_rules.hpp"

#include <algorithm>
#include <cstddef>
#include <initializer_list>

#include "base/text.hpp"
#include "output/ascii.hpp"
#include "output/secret_shapes.hpp"

namespace palms::output {
namespace {

using WordList = std::initializer_list<std::string_view>;

constexpr std::size_t min_secret_bytes = 8;
constexpr std::size_t min_mixed_secret_bytes = 6;
constexpr std::size_t max_word_letters = 10;

// `lower` is in lower case, and `word` is made of letters.
[[gnu::always_inline]] inline bool ends_in(std::string_view word, std::string_view lower) {
  if (word.size() < lower.size()) return false;
  return std::equal(lower.rbegin(), lower.rend(), word.rbegin(),
                    [](char wanted, char letter) { return wanted == (letter | 0x20); });
}

bool ends_in_any(std::string_view word, WordList list) {
  return std::ranges::any_of(list, [&](auto lower) { return ends_in(word, lower); });
}

bool is_among(std::string_view word, WordList list) {
  return std::ranges::any_of(
      list, [&](auto lower) { return word.size() == lower.size() && ends_in(word, lower); });
}

// Removes the last word of snake_case, kebab-case or camelCase, and any number after it.
std::string_view take_last_word(std::string_view& name) {
  while (!name.empty() && !is_letter(name.back())) name.remove_suffix(1);
  std::size_t start = name.size();
  while (start > 0 && is_lower(name[start - 1])) --start;
  if (start == name.size()) {
    while (start > 0 && is_upper(name[start - 1])) --start;
  } else if (start > 0 && is_upper(name[start - 1])) {
    --start;
  }
  const auto word = name.substr(start);
  name.remove_suffix(word.size());
  return word;
}

// As the last word of a name, it says that the value is only about a secret.
bool describes_secret(std::string_view word) {
  return is_among(
      word, {"name",    "names",    "path",    "file",     "dir",      "folder",   "url",
             "uri",     "endpoint", "host",    "port",     "id",       "ids",      "arn",
             "type",    "kind",     "mode",    "method",   "provider", "backend",  "store",
             "helper",  "command",  "cmd",     "sock",     "socket",   "header",   "prefix",
             "field",   "env",      "var",     "ttl",      "timeout",  "expiry",   "expires",
             "at",      "lifetime", "length",  "size",     "limit",    "count",    "budget",
             "user",    "username", "email",   "issuer",   "audience", "scope",    "scopes",
             "region",  "version",  "enabled", "required", "policy",   "format",   "algorithm",
             "model",   "domain",   "address", "location", "source",   "strategy", "namespace",
             "project", "seconds",  "ms",      "rate",     "server",   "prompt",   "fingerprint"});
}

// Before "key", "token" or "pass", it gives the word another sense.
bool changes_sense(std::string_view word) {
  return is_among(word, {"public",  "pub",     "publishable", "cache",  "sort",    "partition",
                         "primary", "foreign", "idempotency", "object", "routing", "project",
                         "gpg",     "host",    "max",         "next",   "page",    "pad",
                         "eos",     "bos",     "first",       "second", "no",      "unexpected"});
}

NameKind kind_of_word(std::string_view word, std::string_view before) {
  if (ends_in_any(word, {"password", "passwd", "passphrase", "sshpass"})) return NameKind::Password;
  if (ends_in_any(word, {"token", "secret", "apikey", "accesskey", "secretkey", "privatekey"}))
    return NameKind::Token;
  if (is_among(word, {"pass", "pwd", "pw"}))
    return before.empty() ? NameKind::Ambiguous : NameKind::Password;
  if (is_among(word, {"key"})) {
    return is_among(before, {"api", "access", "secret", "private", "signing", "encryption",
                             "master", "license", "auth", "account", "subscription"})
               ? NameKind::Token
               : NameKind::Ambiguous;
  }
  return is_among(word, {"pat", "auth", "secrets", "credential", "credentials", "creds"})
             ? NameKind::Ambiguous
             : NameKind::Ordinary;
}

// Base64 can start with a slash too, but seldom with a folder's name.
bool is_path(std::string_view value) {
  if (value.starts_with("./") || value.starts_with("../") || value.starts_with("~/")) return true;
  if (value.size() > 2 && is_letter(value[0]) && value[1] == ':' && is_one_of(value[2], "\\/"))
    return true;
  if (value.starts_with('/')) {
    const auto top = value.substr(1, value.find('/', 1) - 1);
    const bool named = top.size() < 2 || std::ranges::none_of(top.substr(1), is_upper);
    if (named && value.find_first_of("+=") == std::string_view::npos) return true;
  }
  return std::ranges::any_of(WordList{".json", ".pem", ".key", ".txt", ".p12", ".yml", ".yaml"},
                             [&](auto extension) { return value.ends_with(extension); });
}

// Short letters that can be pronounced, or one of the few longer words that serve as defaults.
bool is_ordinary_word(std::string_view value) {
  if (!is_letter(value.front()) || !std::ranges::all_of(value.substr(1), is_lower)) return false;
  if (value.size() > max_word_letters)
    return is_among(value, {"development", "administrator", "elasticsearch", "placeholder"});
  const auto vowels = std::ranges::count_if(
      value, [](char letter) { return is_one_of(static_cast<char>(letter | 0x20), "aeiouy"); });
  return vowels >= 2;
}

// A password that is also the name of the user or the database is no more distinctive than a word.
bool is_also_a_name(std::string_view value, const std::map<std::string, std::string>& variables) {
  constexpr std::size_t max_name_bytes = 16;
  return value.size() <= max_name_bytes && std::ranges::any_of(variables, [&](const auto& other) {
           std::string_view name = other.first;
           return other.second == value &&
                  is_among(take_last_word(name), {"user", "username", "db", "database", "host"});
         });
}

}  // namespace

NameKind kind_of_name(std::string_view name) {
  // In prose and code only the last word counts; a variable may go on, as SECRET_KEY_BASE does.
  const bool variable = is_upper_case_name(name);
  if (name == "PWD") return NameKind::Ordinary;
  const auto last = take_last_word(name);
  for (auto word = last; !word.empty();) {
    const auto before = take_last_word(name);
    const NameKind kind = kind_of_word(word, before);
    const bool is_last = word.data() == last.data();
    if (kind != NameKind::Ordinary && (is_last || kind != NameKind::Ambiguous))
      return changes_sense(before) || ends_in(name, "public") || describes_secret(last)
                 ? NameKind::Ordinary
                 : kind;
    if (!variable && !is_among(word, {"base", "value"})) break;
    word = before;
  }
  return NameKind::Ordinary;
}

bool is_upper_case_name(std::string_view name) {
  return std::ranges::none_of(name, is_lower);
}

bool is_setting(std::string_view value) {
  if (value.size() < min_mixed_secret_bytes && std::ranges::all_of(value, is_digit)) return true;
  return is_path(value) || is_among(value, {"true", "false", "yes", "no", "on", "off", "null",
                                            "nil", "none", "undefined", "unset"});
}

bool holds_secret(std::string_view name, std::string_view value) {
  std::string upper(name);
  for (char& letter : upper) letter = is_lower(letter) ? static_cast<char>(letter - 0x20) : letter;
  return (kind_of_name(name) != NameKind::Ordinary || kind_of_name(upper) != NameKind::Ordinary) &&
         !is_setting(value);
}

bool is_distinctive(std::string_view value) {
  const bool mixed = std::ranges::any_of(value, is_digit) && std::ranges::any_of(value, is_letter);
  return value.size() >= (mixed ? min_mixed_secret_bytes : min_secret_bytes) &&
         !is_ordinary_word(value);
}

bool has_random_part(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto part = leading(text.substr(at), is_alphanumeric);
    const bool mixed =
        std::ranges::any_of(part, is_digit) || std::ranges::count_if(part, is_upper) >= 5;
    if (part.size() >= (mixed ? 12 : 28)) return true;
    at += part.size();
  }
  return false;
}

bool is_placeholder(std::string_view value) {
  if (value.find_first_not_of("*xX.") == std::string_view::npos) return true;
  if (value.starts_with('$')) {
    const auto name =
        leading(value.substr(1), [](char byte) { return is_alphanumeric(byte) || byte == '_'; });
    return is_upper_case_name(name) || std::ranges::none_of(name, is_digit);
  }
  if (value.starts_with('%')) return value.size() <= 2 || value.ends_with('%') || value[1] == '(';
  return is_one_of(value.front(), "<[{(");
}

bool looks_generated(std::string_view value, bool quoted) {
  if (!is_distinctive(value) || holds(value, " ")) return false;
  if (!quoted && value.find_first_of("([<") != std::string_view::npos) return false;
  if (has_random_part(value)) return true;
  if (!quoted && (holds(value, ".") || holds(value, "::"))) return false;
  return value.size() >= 8 && std::ranges::any_of(value, is_digit) &&
         std::ranges::any_of(value, is_letter);
}

std::vector<std::string> secrets_in(const std::map<std::string, std::string>& variables) {
  std::vector<std::string> secrets;
  const auto add = [&](std::string_view value) {
    if (is_distinctive(value) && !is_also_a_name(value, variables)) secrets.emplace_back(value);
  };
  for (const auto& [name, value] : variables) {
    if (value.size() < min_mixed_secret_bytes) continue;
    if (holds_secret(name, value)) {
      add(value);
      for (const auto line : split(value, '\n')) {
        if (!trim(line).starts_with("-----")) add(trim(line));
      }
    }
    for (const auto found : secrets_by_shape(value)) add(found);
  }
  std::ranges::sort(secrets);
  secrets.erase(std::unique(secrets.begin(), secrets.end()), secrets.end());
  return secrets;
}

}  // namespace palms::output
