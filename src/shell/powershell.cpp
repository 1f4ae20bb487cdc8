#include "shell/powershell.hpp"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "shell/cmdlets.hpp"
#include "shell/script.hpp"

namespace palms::shell {
namespace {

constexpr int deepest_powershell_nesting = 16;
constexpr std::size_t longest_powershell_script = std::size_t{256} << 10;

// Writes each command as a line. Those in brackets come before the command that holds them.
class PowerShellReader {
 public:
  PowerShellReader(std::string_view& text, std::string& lines, int depth)
      : text_(text), lines_(lines), depth_(depth) {}

  // Reads up to `closer`, or to the end. Returns the text that it opens with, if that is quoted.
  std::string read(char closer) {
    while (!text_.empty() && !skip({&closer, 1})) read_unquoted();
    end_command();
    return opening_text_;
  }

 private:
  bool skip(std::string_view start) {
    if (!text_.starts_with(start)) return false;
    text_.remove_prefix(start.size());
    return true;
  }

  std::string_view take(std::size_t count) {
    const auto taken = text_.substr(0, count);
    text_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view take_until(std::string_view end) {
    const auto taken = take(text_.find(end));
    skip(end);
    return taken;
  }

  std::string& word() { return word_ ? *word_ : word_.emplace(); }

  void read_unquoted() {
    if (skip("`\n") || skip("`\r\n")) return end_word();
    if (skip("&&")) return end_command();
    if (!word_ && skip("<#")) return void(take_until("#>"));
    if (skip("@'")) return add_text(take_until("\n'@"));
    if (skip("@\"")) return add_text(take_until("\n\"@"));
    if (skip("${")) return void(word().append("$").append(take_until("}")));
    if (skip("$(") || skip("@(") || skip("(")) return read_brackets(')');
    if (skip("@{") || skip("{")) return read_brackets('}');
    const char letter = take(1).front();
    switch (letter) {
      case ' ':
      case '\r':
      case '\t': return end_word();
      case '\n':
      case ';':
      case '|': return end_command();
      case '&': called_ = true; return end_word();
      case ',':
        end_word();
        continues_list_ = !words_.empty();
        return;
      case '\'': return read_single_quoted();
      case '"': return read_double_quoted();
      case '`': word() += take(1); return;
      case '>': return read_redirection();
      case '=':
        if (!opens_with_variable()) break;
        word_.reset();  // what is assigned may be a command
        words_.clear();
        return;
      case '#':
        if (word_) break;
        return void(take(text_.find('\n')));
      default: break;
    }
    word() += letter;
  }

  bool opens_with_variable() const {
    if (called_) return false;
    return words_.empty() ? word_ && word_->starts_with('$')
                          : words_.size() == 1 && !word_ && words_[0][0].starts_with('$');
  }

  void add_text(std::string_view text) {
    if (words_.empty() && !word_) is_text_ = true;
    word() += text;
  }

  void read_single_quoted() {
    add_text(take_until("'"));
    while (skip("'")) word().append("'").append(take_until("'"));
  }

  void read_double_quoted() {
    add_text("");
    while (!text_.empty()) {
      if (skip("\"\"")) {
        word() += '"';
      } else if (skip("\"")) {
        return;
      } else if (skip("$(")) {
        read_brackets(')');
      } else {
        skip("`");
        word() += take(1);
      }
    }
  }

  void read_brackets(char closer) {
    if (depth_ >= deepest_powershell_nesting) return;
    auto text = PowerShellReader(text_, lines_, depth_ + 1).read(closer);
    const auto method = lower_ascii(word());
    const bool writes = method.find("io.file]::writeall") != std::string::npos ||
                        method.find("io.file]::appendall") != std::string::npos;
    if (writes && !text.empty()) targets_.push_back(std::move(text));
    word() += "$()";
  }

  void read_redirection() {
    if (word_ && is_listed(*word_, "1 2 3 4 5 6 *")) word_.reset();
    end_word();
    skip(">");
    is_target_ = !skip("&1");
  }

  void end_word() {
    if (!word_) return;
    auto text = *std::exchange(word_, std::nullopt);
    if (std::exchange(is_target_, false)) {
      targets_.push_back(std::move(text));
    } else if (std::exchange(continues_list_, false)) {
      words_.back().push_back(std::move(text));
    } else {
      words_.push_back({std::move(text)});
    }
  }

  void end_command() {
    end_word();
    if (std::exchange(is_first_, false) && is_text_ && !words_.empty())
      opening_text_ = words_[0][0];
    // A text in the first place is a value, unless & calls it.
    if (!words_.empty() && (called_ || !is_text_)) lines_ += shell_join(posix_words_for(words_));
    for (auto& target : std::exchange(targets_, {}))
      lines_.append(" >").append(shell_quote(posix_path_for(std::move(target))));
    if (!lines_.empty() && !lines_.ends_with('\n')) lines_ += '\n';
    words_.clear();
    called_ = is_text_ = is_target_ = continues_list_ = false;
  }

  std::string_view& text_;
  std::string& lines_;
  int depth_;
  std::vector<Items> words_;
  std::vector<std::string> targets_;
  std::optional<std::string> word_;
  std::string opening_text_;
  bool is_first_ = true;
  bool called_ = false;
  bool is_text_ = false;
  bool is_target_ = false;
  bool continues_list_ = false;
};

}  // namespace

std::string posix_reading_of(std::string_view powershell) {
  std::string lines;
  powershell = powershell.substr(0, longest_powershell_script);
  PowerShellReader(powershell, lines, 0).read('\0');
  return lines;
}

}  // namespace palms::shell
