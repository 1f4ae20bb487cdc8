#include "output/severity.hpp"

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <string>

#include "base/text.hpp"
#include "output/ascii.hpp"
#include "output/bytes.hpp"
#include "output/keywords.hpp"
#include "output/vocabulary.hpp"

namespace palms::output {
namespace {

constexpr std::size_t judged_bytes = 400;

// A run of letters in its line.
struct Word {
  std::string_view before;
  std::string_view text;
  std::string_view after;
  bool first = false;
  bool opens = false;  // it, or the pair that it ends, opens the line with a capital

  char previous() const { return before.empty() ? ' ' : before.back(); }
  char next() const { return after.empty() ? ' ' : after.front(); }
  // The apostrophe of "can't" is no quote.
  bool quoted() const { return is_one_of(previous(), "\"'`") && text != "t"; }
  bool all_capitals() const { return std::ranges::all_of(text, is_upper); }
};

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](auto start) { return text.starts_with(start); });
}

bool ends_with_any(std::string_view text, std::initializer_list<std::string_view> ends) {
  return std::ranges::any_of(ends, [&](auto end) { return text.ends_with(end); });
}

// Part of a path, a flag or an identifier, such as test_error or error.c.
bool is_in_name(const Word& word) {
  if (is_one_of(word.next(), "_/\\=") || is_digit(word.next())) return true;
  if (is_one_of(word.next(), ".-") && word.after.size() > 1 && is_alphanumeric(word.after[1])) {
    return true;
  }
  if (word.after.starts_with("::") || word.before.ends_with("::")) return true;
  if (word.before.ends_with("..")) return false;
  return is_one_of(word.previous(), "_\\.-$@") || (word.previous() == '/' && word.next() != ':');
}

bool starts_with_zero(std::string_view text) {
  const auto start = text.find_first_not_of(":= (");
  if (start == std::string_view::npos) return false;
  const auto number = leading(text.substr(start), [](char c) { return is_digit(c) || c == '.'; });
  return number == "0" || number == "0.";
}

// The number in "2 failed" or "2 tests failed".
std::string_view count_before(const Word& word) {
  std::string_view text = word.before;
  for (const std::string_view noun : {" tests ", " test ", " "}) {
    if (!text.ends_with(noun)) continue;
    text.remove_suffix(noun.size());
    const auto start = text.find_last_not_of("0123456789") + 1;
    return start == 0 || is_one_of(text[start - 1], " (") ? text.substr(start) : "";
  }
  return {};
}

// "0 errors", "failed: 0", "no failures", "stop on error"
bool is_negated(const Word& word) {
  return count_before(word) == "0" || starts_with_zero(word.after) ||
         ends_with_any(word.before, {" no ", "without ", "xpected ", " on "}) ||
         word.before == "No " || word.before == "no ";
}

bool is_label(const Word& word) {
  // "npm error Missing script"
  const bool before_sentence =
      word.next() == ' ' && word.after.size() > 1 && is_upper(word.after[1]) &&
      word.before.find(' ') + 1 == word.before.size() && !is_upper(word.text[0]);
  return before_sentence || is_one_of(word.next(), ":[]!") || word.all_capitals() ||
         word.before.ends_with(": ") ||
         (word.before.ends_with("  ") && word.after.starts_with("  ")) ||
         starts_with_any(word.after, {" at ", " in "});
}

// In logfmt or JSON.
bool is_log_level(const Word& word) {
  return ends_with_any(word.before, {"level=", R"("level":")", R"("level": ")"});
}

LineSeverity severity_of_type_name(const Word& word) {
  if (word.text.starts_with("test") || word.text.starts_with("Test")) return LineSeverity::None;
  const bool thrown = (word.next() == ':' && !word.after.starts_with("::")) ||
                      word.after.starts_with(" [") || (word.first && word.next() == ')') ||
                      (word.before.ends_with(" (") && word.after == ")") ||
                      (word.before.empty() && word.after.empty());
  if (thrown) return LineSeverity::Error;
  return is_one_of(word.next(), " ,)") ? LineSeverity::Trouble : LineSeverity::None;
}

LineSeverity severity_of_word(const Word& word, Meaning meaning) {
  if (meaning == Meaning::None) {
    if (word.text.size() < 7) return LineSeverity::None;
    if (ends_with_any(word.text, {"Error", "Exception", "Failure", "Sanitizer"}))
      return severity_of_type_name(word);
    return word.text.ends_with("Warning") && word.next() == ':' ? LineSeverity::Warning
                                                                : LineSeverity::None;
  }
  if (is_in_name(word) || (meaning != Meaning::Trouble && is_negated(word)))
    return LineSeverity::None;
  if (meaning == Meaning::Error && is_log_level(word)) return LineSeverity::Error;
  // In quotes it is mostly code or data.
  if (word.quoted() && meaning != Meaning::Warning) return LineSeverity::Mention;
  const bool counted = !count_before(word).empty();
  const bool opens = word.opens;
  switch (meaning) {
    case Meaning::Error:
      if (is_label(word)) return LineSeverity::Error;
      return counted || opens || (word.first && word.before.empty()) ? LineSeverity::Complaint
                                                                     : LineSeverity::Mention;
    case Meaning::Fail:
    case Meaning::Failed:
      if (word.all_capitals() || counted) return LineSeverity::Failure;
      if (opens || word.next() == ':') return LineSeverity::Complaint;
      return meaning == Meaning::Failed ? LineSeverity::Trouble : LineSeverity::Mention;
    case Meaning::Warning: return LineSeverity::Warning;
    case Meaning::DebugLevel: break;
    case Meaning::Crash: return LineSeverity::Error;
    case Meaning::Trouble:
      return opens || word.all_capitals() ? LineSeverity::Complaint : LineSeverity::Trouble;
    case Meaning::Exit: return word.after.ends_with(" 0") ? LineSeverity::None : LineSeverity::Exit;
    case Meaning::Detail: return LineSeverity::Detail;
    case Meaning::None: break;
  }
  return LineSeverity::None;
}

LineSeverity severity_of_words(std::string_view line) {
  LineSeverity strongest = LineSeverity::None;
  LineSeverity ceiling =
      echoes_command(line) || line.starts_with("// ") ? LineSeverity::Mention : LineSeverity::Error;
  WordKey previous = 0;
  std::size_t words = 0;
  bool capital = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (!is_letter(line[at])) continue;
    const auto text = leading(line.substr(at), is_letter);
    const WordKey key = key_of(text);
    const Meaning of_pair = meaning_of(previous, key);
    const bool first = ++words == 1;
    if (first) capital = is_upper(text[0]);
    const Word word{line.substr(0, at), text, line.substr(at + text.size()), first,
                    capital && (first || (words == 2 && of_pair != Meaning::None))};
    const Meaning meaning = of_pair != Meaning::None ? of_pair : meaning_of(key);
    const LineSeverity severity = severity_of_word(word, meaning);
    if (meaning == Meaning::DebugLevel && strongest == LineSeverity::None && word.all_capitals())
      ceiling = LineSeverity::Trouble;
    // The first label says what the line is, whatever its message goes on to mention.
    if (severity == LineSeverity::Error) return std::min(severity, ceiling);
    if (severity == LineSeverity::Warning && strongest < severity && (word.first || is_label(word)))
      return severity;
    if (strongest != LineSeverity::Exit)
      strongest = severity == LineSeverity::Exit ? severity : std::max(strongest, severity);
    previous = key;
    at += text.size();
  }
  return std::min(strongest, ceiling);
}

bool reports_pass(std::string_view line) {
  return starts_with_any(line, {"✓", "✔", "√", "ok ", "ok\t", "PASS", "--- PASS", "=== RUN", "SKIP",
                                "[       OK ]", "[ RUN ", "# Subtest", "XFAIL"}) ||
         (line.starts_with("checking ") && !holds(line, "error: ")) ||
         ends_with_any(line, {"... ok", " PASSED", " SKIPPED", "... ignored"}) ||
         (ends_with_any(line, {" ok", " OK", " PASS"}) && !holds(line, ": ") &&
          find_keyword(line) == std::string_view::npos) ||
         holds(line, " PASSED ") || holds(line, " XFAIL ") || holds(line, "   Passed ");
}

// "Compiling a" or "- Installing a", but not "Expecting message:".
bool reports_progress(std::string_view line) {
  if (line.starts_with("- ")) line.remove_prefix(2);
  const auto verb = leading(line, is_letter);
  return verb.ends_with("ing") && is_upper(verb[0]) && line.substr(verb.size()).starts_with(' ') &&
         !line.ends_with(':');
}

bool is_frame(std::string_view line, bool indented) {
  const bool ends_with_place = !line.empty() && (is_digit(line.back()) || line.back() == ')');
  return (line.starts_with("at ") && ends_with_place) ||
         (indented && starts_with_any(line, {"at ", "from ", "File \""})) ||
         (line.starts_with("# ") && holds(line, ":in ")) ||
         // Container builds number their steps in the same way.
         (line.size() > 2 && line[0] == '#' && is_digit(line[1]) &&
          (holds(line, " 0x") || holds(line, ") at ") || holds(line, "): ")));
}

// "3) adds two numbers", as many test runners number their failures.
bool is_numbered_failure(std::string_view line) {
  const auto number = leading(line, is_digit);
  return !number.empty() && line.substr(number.size()).starts_with(") ");
}

// "____ test_adds ____" or "---- adds stdout ----"
bool is_failure_heading(std::string_view line) {
  return (line.starts_with("__") && line.ends_with("__") && holds(line, "_ ")) ||
         (line.starts_with("---- ") && line.ends_with(" stdout ----"));
}

// A position in the first word, or "line 12" anywhere.
bool has_location(std::string_view line) {
  if (opens_with_position(line)) return true;
  const auto word = line.find(" line ");
  return word != std::string_view::npos && !leading(line.substr(word + 6), is_digit).empty();
}

// "a.c:3:1: Fehler: …". In any language a compiler puts a label after the position, and names the
// flag that turns a warning off.
LineSeverity severity_of_foreign_label(std::string_view line) {
  constexpr std::size_t max_label_bytes = 48;
  const auto position_end = line.find(": ");
  if (!opens_with_position(line) || position_end != line.find(' ') - 1) return LineSeverity::None;
  const auto rest = line.substr(position_end + 2, max_label_bytes);
  const auto end = std::min(rest.find(": "), rest.find("："));
  const auto label = rest.substr(0, end);
  const auto is_punctuation = [](char byte) {
    return byte > ' ' && byte < 0x7F && !is_alphanumeric(byte);
  };
  if (end == std::string_view::npos || label.starts_with(' ') ||
      std::ranges::count(label, ' ') > 1 || std::ranges::any_of(label, is_punctuation) ||
      label == "note" || label == "remark")
    return LineSeverity::None;
  const bool warns = line.ends_with(']') && holds(line, " [-W") && !holds(line, " [-Werror");
  return warns ? LineSeverity::Warning : LineSeverity::Complaint;
}

bool shows_detail(std::string_view line) {
  return opens_diff(line) || starts_with_any(line, {"--- ", "--> ", "diff "}) ||
         (holds(line, "^") && line.find_first_not_of("^~-| ") == std::string_view::npos);
}

// Saved logs often hold colour codes spelled out, as "^[[31m", which would join the next word.
std::string without_spelled_codes(std::string_view line) {
  std::string plain;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line.substr(at).starts_with("^[[")) {
      at = std::min(line.find_first_not_of("0123456789;", at + 3), line.size());
    } else {
      plain += line[at];
    }
  }
  return plain;
}

LineSeverity severity_of_shape(std::string_view line, std::string_view unindented) {
  if (starts_with_any(unindented, {"✗", "✖", "✕", "✘", "×", "●", "❌", "not ok "}) ||
      trim(line).starts_with("[-] ")) {
    return LineSeverity::Failure;
  }
  if (line.starts_with("E   ") || line.starts_with("E: ")) return LineSeverity::Error;
  if (is_numbered_failure(unindented) || is_failure_heading(line) || holds(line, ": *** "))
    return LineSeverity::Complaint;
  if (shows_detail(unindented)) return LineSeverity::Detail;
  if (has_location(unindented)) return LineSeverity::Location;
  return reports_progress(unindented) ? LineSeverity::Progress : LineSeverity::None;
}

}  // namespace

std::string_view without_tag(std::string_view line) {
  constexpr std::size_t max_tag_bytes = 32;
  const auto end = line.starts_with('[') ? line.substr(0, max_tag_bytes).find("] ") : line.npos;
  return end == line.npos ? line : line.substr(end + 2);
}

bool opens_with_position(std::string_view line) {
  line.remove_prefix(leading(line, is_blank).size());
  const auto name = line.substr(0, line.find(' '));
  const auto end = name.find_first_of(":(", name.find('.'));
  return end != std::string_view::npos && end + 1 < name.size() && is_digit(name[end + 1]) &&
         is_letter(name[end - 1]);
}

bool announces_test(std::string_view line) {
  return starts_with_any(trim(line), {"=== RUN", "[ RUN "});
}

bool echoes_command(std::string_view line) {
  return line.starts_with("$ ");
}

bool opens_diff(std::string_view line) {
  line = trim(line);
  // A shell's trace has "+++" too, before a command or an assignment.
  const auto file = line.substr(0, line.find('\t'));
  return line.starts_with("@@ ") ||
         (line.starts_with("+++ ") && file.find_first_of(" =", 4) == std::string_view::npos);
}

bool continues_diff(std::string_view line) {
  return starts_with_any(line, {"+", "-", " "});
}

LineSeverity severity_of(std::string_view line) {
  std::string plain;
  if (holds(line, "^[[")) line = plain = without_spelled_codes(line);
  const auto text = trim(line);
  const auto message = trim(without_tag(line));
  if (text.empty()) return LineSeverity::None;
  if (reports_pass(text)) return LineSeverity::Passed;
  if (is_frame(message, message.data() != line.data())) return LineSeverity::Frame;
  // A test's id, whose parameters may say anything.
  if (holds(text.substr(0, text.find(' ')), ".py::") && text.ends_with(']'))
    return LineSeverity::None;
  LineSeverity severity = severity_of_words(text.substr(0, judged_bytes));
  if (text.size() > judged_bytes && severity != LineSeverity::Warning) {
    if (const auto keyword = find_keyword(text, judged_bytes - 20);
        keyword != std::string_view::npos) {
      severity = std::max(severity, severity_of_words(text.substr(keyword - 40, judged_bytes)));
    }
  }
  const LineSeverity shape = severity_of_shape(line, message);
  if (shape == LineSeverity::Location && severity == LineSeverity::Error)
    return LineSeverity::Diagnostic;
  if (shape == LineSeverity::Location && severity != LineSeverity::Warning) {
    const LineSeverity labelled = severity_of_foreign_label(message);
    if (labelled == LineSeverity::Warning) return labelled;
    severity = std::max(severity, labelled);
  }
  if (shape == LineSeverity::Location &&
      (severity == LineSeverity::Trouble || severity == LineSeverity::Detail))
    return LineSeverity::Complaint;
  return severity == LineSeverity::Warning && shape < LineSeverity::Failure
             ? severity
             : std::max(severity, shape);
}

std::uint64_t fingerprint_of(std::string_view line) {
  std::uint64_t fingerprint = 0;
  std::uint64_t token = 0;
  bool numeric = false;
  const auto end_token = [&] {
    if (token != 0 && (!numeric || token == '0'))
      fingerprint = (fingerprint ^ token) * 0x9E3779B97F4A7C15;
    token = 0;
    numeric = false;
  };
  for (const char byte : line.substr(0, judged_bytes)) {
    if (is_alphanumeric(byte)) {
      token = token * 33 + static_cast<unsigned char>(byte);
      numeric = numeric || is_digit(byte);
    } else {
      end_token();
    }
  }
  end_token();
  return fingerprint;
}

}  // namespace palms::output
