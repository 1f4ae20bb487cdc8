#include "shell/script.hpp"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include "base/text.hpp"

namespace palms::shell {
namespace {

constexpr int deepest_substitution = 16;
constexpr std::size_t most_words_of_braces = 32;
constexpr std::size_t longest_parsed_script = std::size_t{256} << 10;

bool is_assignment(std::string_view word) {
  const auto end =
      word.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
  return end != 0 && end != std::string_view::npos && word[end] == '=';
}

bool names_descriptor(std::string_view word) {
  return word.starts_with('$') || word.find_first_not_of("0123456789-") == std::string_view::npos;
}

// The words that a shell makes of a{b,c}. `bare` has the places of unquoted braces and commas.
std::vector<std::string> expand_braces(const std::string& word,
                                       const std::vector<std::size_t>& bare) {
  std::vector<std::string> words{""};
  std::vector<std::size_t> cuts;
  std::size_t done = 0;
  for (const auto at : bare) {
    if (word[at] == '{') cuts.assign(at > 0 && word[at - 1] == '$' ? 0 : 1, at);
    if (word[at] == '{' || cuts.empty()) continue;
    cuts.push_back(at);
    if (word[at] == ',') continue;
    const auto group = std::exchange(cuts, {});
    if (group.size() == 2 || words.size() * (group.size() - 1) > most_words_of_braces) continue;
    for (const auto& start : std::exchange(words, {})) {
      for (std::size_t i = 1; i < group.size(); ++i) {
        words.push_back(start + word.substr(done, group[0] - done) +
                        word.substr(group[i - 1] + 1, group[i] - group[i - 1] - 1));
      }
    }
    done = at + 1;
  }
  for (auto& start : words) start += word.substr(done);
  return words;
}

class ScriptReader {
 public:
  ScriptReader(std::string_view& text, std::vector<SimpleCommand>& commands, int depth,
               std::string scope)
      : text_(text), commands_(commands), depth_(depth), scope_(std::move(scope)) {}

  // Reads up to `closer`, or to the end.
  void read(char closer) {
    while (!text_.empty()) {
      const char letter = take();
      if (letter == closer && (letter != ')' || subshells_ == 0)) break;
      read_unquoted(letter);
    }
    end_command();
  }

 private:
  enum class Role { Word, Target, TargetOrDescriptor, Source, Delimiter };

  char take() {
    const char letter = text_.front();
    text_.remove_prefix(1);
    return letter;
  }

  bool skip(char letter) { return text_.starts_with(letter) && take() == letter; }

  std::string_view take_until(char end) {
    const auto taken = text_.substr(0, text_.find(end));
    text_.remove_prefix(std::min(taken.size() + 1, text_.size()));
    return taken;
  }

  std::string& word() { return word_ ? *word_ : word_.emplace(); }

  void read_unquoted(char letter) {
    switch (letter) {
      case ' ':
      case '\r':
      case '\t': return end_word();
      case '\'': word() += take_until('\''); return;
      case '"': return read_double_quoted();
      case '\\':
        if (!text_.empty() && !skip('\n')) word() += take();
        return;
      case '\n': return end_line();
      case '(': return enter_subshell();
      case ')': return leave_subshell();
      case ';': return end_command();
      case '|': command_.piped = !skip('|'); return end_command();
      case '&': return text_.starts_with('>') ? end_word() : end_command();
      case '<':
      case '>': return in_test_ && word_ != "]]" ? end_word() : read_redirection(letter);
      case '{':
      case ',':
      case '}': braces_.push_back(word().size()); break;
      case '$':
        if (skip('\'')) return read_dollar_quoted();
        break;
      case '#':
        if (word_) break;
        take_until('\n');
        return end_line();
      default: break;
    }
    if (!read_substitution(letter)) word() += letter;
  }

  std::string inner_scope() const { return scope_ + "(" + std::to_string(text_.size()) + ":"; }

  void enter_subshell() {
    end_command();
    if (++subshells_ <= deepest_substitution) scope_ = inner_scope();
  }

  void leave_subshell() {
    end_command();
    if (subshells_ == 0) return;
    if (subshells_ <= deepest_substitution) scope_.resize(scope_.rfind('('));
    --subshells_;
  }

  void read_double_quoted() {
    word();
    while (!text_.empty() && !skip('"')) {
      const char letter = take();
      if (letter == '\\' && !text_.empty() &&
          std::string_view("\"\\$`").find(text_.front()) != std::string_view::npos) {
        word() += take();
      } else if (!read_substitution(letter)) {
        word() += letter;
      }
    }
  }

  // $'…', in which a backslash can stand before a quote. Escapes such as \n stay as they are.
  void read_dollar_quoted() {
    word();
    while (!text_.empty() && !skip('\'')) {
      if (text_.starts_with(R"(\')") || text_.starts_with(R"(\\)")) take();
      word() += take();
    }
  }

  bool read_substitution(char letter) {
    if (depth_ >= deepest_substitution || (letter != '`' && (letter != '$' || !skip('('))))
      return false;
    ScriptReader(text_, commands_, depth_ + 1, inner_scope()).read(letter == '`' ? '`' : ')');
    word() += "$()";
    return true;
  }

  void read_redirection(char letter) {
    if (word_ && !word_->empty() && word_->find_first_not_of("0123456789") == std::string::npos)
      word_.reset();
    end_word();
    if (text_.starts_with('(')) return;  // a process substitution
    if (letter == '<') {
      role_ = skip('<') && !skip('<') ? Role::Delimiter : Role::Source;
      if (!skip('-')) skip('&');
    } else {
      if (!skip('>')) skip('|');
      role_ = skip('&') ? Role::TargetOrDescriptor : Role::Target;
    }
  }

  void end_word() {
    if (!word_) return;
    auto text = *std::exchange(word_, std::nullopt);
    const auto role = std::exchange(role_, Role::Word);
    const auto braces = std::exchange(braces_, {});
    in_test_ = (in_test_ || (text == "[[" && command_.words.empty())) && text != "]]";
    if (role == Role::Target || (role == Role::TargetOrDescriptor && !names_descriptor(text)))
      command_.redirected_to.push_back(std::move(text));
    else if (role == Role::Source && !names_descriptor(text))
      command_.read_from.push_back(std::move(text));
    else if (role == Role::Delimiter)
      delimiters_.push_back(std::move(text));
    else if (role == Role::Word && !is_preamble(text))
      std::ranges::move(expand_braces(text, braces), std::back_inserter(command_.words));
  }

  bool is_preamble(std::string_view text) const {
    return command_.words.empty() &&
           (is_assignment(text) ||
            is_listed(text, "if then else elif fi while until do done esac { } ! time"));
  }

  void end_command() {
    end_word();
    auto command = std::exchange(command_, {});
    command.scope = scope_;
    if (!command.words.empty() || !command.redirected_to.empty() || !command.read_from.empty()) {
      commands_.push_back(std::move(command));
    } else if (command.piped && !commands_.empty()) {
      commands_.back().piped = true;  // the end of a group or loop
    }
  }

  void end_line() {
    end_command();
    for (const auto& delimiter : std::exchange(delimiters_, {})) {
      while (!text_.empty() && trim(take_until('\n')) != delimiter) {
      }
    }
  }

  std::string_view& text_;
  std::vector<SimpleCommand>& commands_;
  int depth_;
  std::string scope_;
  int subshells_ = 0;
  SimpleCommand command_;
  std::optional<std::string> word_;
  std::vector<std::size_t> braces_;  // in `word_`, for expand_braces
  bool in_test_ = false;             // between [[ and ]], where > compares
  Role role_ = Role::Word;
  std::vector<std::string> delimiters_;  // of here-documents that start on the next line
};

}  // namespace

std::vector<SimpleCommand> simple_commands(std::string_view script) {
  std::vector<SimpleCommand> commands;
  script = script.substr(0, longest_parsed_script);
  ScriptReader(script, commands, 0, "").read('\0');
  return commands;
}

std::vector<SimpleCommand> commands_in(const std::vector<std::string>& argv) {
  if (argv.size() >= 3 && is_listed(program_in(argv[0]), "sh bash dash zsh ksh") &&
      argv[1].starts_with('-') && argv[1].ends_with('c')) {
    return simple_commands(argv[2]);
  }
  return {{.words = argv}};
}

bool is_listed(std::string_view word, std::string_view list) {
  if (word.empty() || list.find(word) == std::string_view::npos) return false;
  const auto listed = split(list, ' ');
  return std::ranges::find(listed, word) != listed.end();
}

std::string_view program_in(std::string_view path) {
  return path.substr(path.find_last_of("/\\") + 1);
}

}  // namespace palms::shell
