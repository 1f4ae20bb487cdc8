#include "shell/word_reader.hpp"

#include <algorithm>
#include <utility>

namespace palms::shell {
namespace {

constexpr std::string_view word_enders = " \t\n;&|()<>";
constexpr std::string_view name_letters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

}  // namespace

WordReader::WordReader(std::string_view script, Dialect dialect)
    : text_(script),
      end_(script.data()),
      dialect_(dialect),
      has_glob_groups_(dialect == Dialect::Zsh ||
                       script.find("extglob") != std::string_view::npos) {}

void WordReader::require(bool understood) {
  if (!understood) throw NotUnderstood();
}

bool WordReader::assigns(std::string_view word) {
  auto end = word.find_first_not_of(name_letters);
  if (end == 0 || end == std::string_view::npos) return false;
  if (word[end] == '[') end = word.find(']') + 1;
  return word.substr(end).starts_with('=') || word.substr(end).starts_with("+=");
}

char WordReader::take() {
  require(!text_.empty());
  const char letter = text_.front();
  text_.remove_prefix(1);
  return letter;
}

bool WordReader::skip(std::string_view letters) {
  if (!text_.starts_with(letters)) return false;
  text_.remove_prefix(letters.size());
  return true;
}

std::string_view WordReader::take_through(char end) {
  const auto taken = text_.substr(0, text_.find(end));
  text_.remove_prefix(taken.size());
  take();
  return taken;
}

std::string_view WordReader::since(const char* start) const {
  return {start, static_cast<std::size_t>(text_.data() - start)};
}

void WordReader::skip_blanks() {
  while (skip(" ") || skip("\t") || skip("\\\n")) {
  }
  if (text_.starts_with('#')) text_.remove_prefix(std::min(text_.find('\n'), text_.size()));
}

void WordReader::skip_lines() {
  for (skip_blanks(); skip("\n"); skip_blanks()) {
    for (const auto& document : std::exchange(pending_, {})) skip_body(document);
  }
}

void WordReader::skip_body(const HereDocument& document) {
  for (bool continued = false; !text_.empty();) {
    auto line = text_.substr(0, text_.find('\n'));
    text_.remove_prefix(std::min(line.size() + 1, text_.size()));
    while (document.strips_tabs && line.starts_with('\t')) line.remove_prefix(1);
    if (line == document.delimiter) return require(!continued);
    continued = !document.quoted && (line.size() - line.find_last_not_of('\\')) % 2 == 0;
  }
}

std::string_view WordReader::next_word() {
  skip_blanks();
  return text_.substr(0, text_.find_first_of(word_enders));
}

bool WordReader::accept(std::string_view keyword) {
  if (next_word() != keyword) return false;
  skip(keyword);
  end_ = text_.data();
  return true;
}

void WordReader::close_parenthesis() {
  require(skip(")"));
  end_ = text_.data();
}

bool WordReader::at_process_substitution() const {
  return text_.starts_with("<(") || text_.starts_with(">(");
}

bool WordReader::at_word() {
  return !next_word().empty() || at_process_substitution();
}

Word WordReader::word() {
  require(at_word());
  const char* start = text_.data();
  Word word;
  while (!text_.empty()) {
    if (skip("<(") || skip(">(")) {
      substitution(word);
    } else if (text_.front() == '(' && takes_parentheses(since(start))) {
      balanced(word);
    } else if (word_enders.find(text_.front()) != std::string_view::npos) {
      break;
    } else {
      unquoted_part(word);
    }
  }
  word.text = since(start);
  end_ = text_.data();
  return word;
}

// An array's values, or a group in a pattern.
bool WordReader::takes_parentheses(std::string_view before) const {
  if (before.ends_with('=') && assigns(before)) return true;
  if (!has_glob_groups_ || before.empty() || text_.starts_with("()")) return false;
  return dialect_ == Dialect::Zsh || std::string_view("?*+@!").find(before.back()) != before.npos;
}

void WordReader::unquoted_part(Word& word) {
  if (skip("'")) {
    word.value += take_through('\'');
  } else if (skip("$'")) {
    word.expands = true;
    while (!skip("'")) {
      skip("\\");
      word.value += take();
    }
  } else if (skip("\"")) {
    while (!skip("\"")) quoted_part(word);
  } else if (skip("\\")) {
    if (!skip("\n")) word.value += take();
  } else if (!expansion(word, false)) {
    word.value += take();
  }
}

void WordReader::quoted_part(Word& word) {
  if (skip("\\")) {
    const char letter = take();
    if (std::string_view("\"\\$`\n").find(letter) == std::string_view::npos) word.value += '\\';
    if (letter != '\n') word.value += letter;
  } else if (!expansion(word, true)) {
    word.value += take();
  }
}

bool WordReader::expansion(Word& word, bool in_quotes) {
  if (!text_.starts_with('$') && !text_.starts_with('`')) return false;
  require(++depth_ <= deepest_nesting && !text_.starts_with("$["));
  const char* start = text_.data();
  Word inner;
  if (skip("`")) {
    while (!skip("`")) {
      if (take() == '\\') take();
    }
  } else if (skip("${")) {
    while (!skip("}")) parameter_part(inner, in_quotes);
  } else if (text_.starts_with("$((")) {
    take();
    balanced(inner);
  } else if (skip("$(")) {
    substitution(word);
  } else if (!skip("$$")) {
    take();
  }
  word.value += since(start);
  word.expands = true;
  --depth_;
  return true;
}

void WordReader::parameter_part(Word& word, bool in_quotes) {
  if (!in_quotes || !skip("'")) return unquoted_part(word);
  // Shells disagree on whether this quotes.
  require(take_through('\'').find_first_of("}\"") == std::string_view::npos);
}

void WordReader::substitution(Word& word) {
  auto outer = std::exchange(pending_, {});
  word.substituted = list();
  word.expands = true;
  require(skip(")") && pending_.empty());
  pending_ = std::move(outer);
}

// From a "(" through its ")".
void WordReader::balanced(Word& word) {
  int open = 0;
  do {
    require(!text_.starts_with('\n') || pending_.empty());
    if (text_.starts_with('(')) ++open;
    if (text_.starts_with(')')) --open;
    const bool blank = text_.substr(0, 1).find_first_of(" \t\n") == 0;
    blank ? void(take()) : unquoted_part(word);
    if (blank) skip_blanks();
  } while (open > 0);
  end_ = text_.data();
}

bool WordReader::redirection(Command& command) {
  skip_blanks();
  const auto number = text_.substr(0, text_.find_first_not_of("0123456789"));
  const auto rest = text_.substr(number.size());
  if (rest.starts_with("<(") || rest.starts_with(">(")) return false;
  for (const std::string_view sign :
       {"<<<", "<<-", "<<", "<&", "<>", "<", "&>>", "&>", ">>", ">&", ">|", ">"}) {
    if (!rest.starts_with(sign)) continue;
    text_ = rest.substr(sign.size());
    const auto target = word();
    if (sign == "<<" || sign == "<<-")
      pending_.push_back({target.value, sign == "<<-", target.value != target.text});
    if (!sign.starts_with('<') && (number.empty() || number == "1") && target.value != "2")
      command.redirects_output = true;
    return true;
  }
  return false;
}

}  // namespace palms::shell
