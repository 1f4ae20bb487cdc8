#include "output/diagnostic_counter.hpp"

#include <algorithm>
#include <array>
#include <cstddef>

#include "base/text.hpp"
#include "output/ascii.hpp"
#include "output/failed_tests.hpp"
#include "output/severity.hpp"

namespace palms::output {
namespace {

// Labelled like diagnostics, these only sum up the ones above them.
bool sums_up(std::string_view message) {
  constexpr auto starts = std::to_array<std::string_view>(
      {"could not compile", "aborting due to", "build failed", "test failed, to rerun",
       "doctest failed", "ld returned", "linker command failed", "process didn't exit"});
  return std::ranges::any_of(starts, [&](auto start) { return message.starts_with(start); }) ||
         (message.starts_with('`') && holds(message, ") generated ")) ||
         message.ends_with(" emitted");
}

// "error: …", "error[E0308]: …" or "error TS2322: …" at the start of `text`. With capitals it
// is a log's level, unless it follows a source position.
Diagnostic label_at(std::string_view text, bool any_case) {
  if (text.starts_with("fatal error")) text.remove_prefix(6);
  const auto word = leading(text, is_letter);
  const auto label = any_case ? lower_ascii(word) : std::string(word);
  const bool error = label == "error";
  if (!error && label != "warning") return Diagnostic::None;
  text.remove_prefix(word.size());
  if (text.starts_with('[') || text.starts_with(' ')) {
    const auto code = leading(text.substr(1), is_alphanumeric);
    if (!code.empty() && !(is_upper(code.front()) && is_digit(code.back())))
      return Diagnostic::None;
    text.remove_prefix(1 + code.size());
    if (text.starts_with(']')) text.remove_prefix(1);
  }
  if (!text.starts_with(':') || text.starts_with("::") || sums_up(trim(text.substr(1)))) {
    return Diagnostic::None;
  }
  return error ? Diagnostic::Error : Diagnostic::Warning;
}

// The label opens the line, or follows the name of a place or a program. Indented lines quote code.
Diagnostic diagnostic_in(std::string_view line) {
  if (line.starts_with("CMake Error")) return Diagnostic::Error;
  if (line.starts_with("CMake Warning")) return Diagnostic::Warning;
  if (line.empty() || is_blank(line.front())) return Diagnostic::None;
  if (const auto opening = label_at(line, false); opening != Diagnostic::None) return opening;
  for (const std::string_view separator : {": ", " - "}) {
    const auto at = line.find(separator);
    if (at == std::string_view::npos || at == 0) continue;
    const bool place = is_digit(line[at - 1]) || line[at - 1] == ')';
    if (holds(line.substr(0, at), " ") && !(place && separator == ": ")) continue;
    const auto label = label_at(line.substr(at + separator.size()), opens_with_position(line));
    if (label != Diagnostic::None) return label;
  }
  return Diagnostic::None;
}

bool ends_cargo_build(const NumberedLine& line) {
  return line.text.starts_with("    Finished ") && holds(line.text, " target(s) in ");
}

void list(std::string& text, std::uint64_t count, const std::string& words) {
  if (count > 0) text.append(text.empty() ? "" : ", ").append(words);
}

std::string describe_tests(const TestTotals& tests) {
  std::string text;
  list(text, tests.failed, std::to_string(tests.failed) + " failed");
  list(text, tests.errors, count_of(tests.errors, "error"));
  list(text, tests.passed, std::to_string(tests.passed) + " passed");
  list(text, tests.skipped, std::to_string(tests.skipped) + " skipped");
  if (text.empty()) return "No tests ran.";
  return (tests.reports > 1 ? "Last test run: " : "Tests: ") + text + '.';
}

std::string name_failed_tests(std::span<const NumberedLine> lines, const TestTotals& tests) {
  constexpr std::uint64_t most_names = 3;
  constexpr std::size_t max_name_bytes = 80;
  // The names of an earlier run would not belong to these totals.
  if (tests.reports > 1) return {};
  const std::uint64_t failed = tests.failed + tests.errors;
  auto names = failed_tests_in(lines, most_names + 1, failed > 0);
  if (names.empty()) return {};
  const std::uint64_t known = failed > 0 ? failed : names.size();
  names.resize(std::min<std::uint64_t>({names.size(), known, most_names}));
  std::string text = known > names.size() ? "First failed:" : "Failed:";
  for (const auto& name : names) text += ' ' + one_line(name, max_name_bytes) + ';';
  text.back() = '.';
  return text;
}

}  // namespace

Diagnostic DiagnosticCounter::count(std::string_view line) {
  add_cargo_totals(line, cargo_tests_);
  const Diagnostic diagnostic = diagnostic_in(line);
  if (diagnostic == Diagnostic::Error) ++errors_;
  if (diagnostic == Diagnostic::Error && opens_with_position(line)) ++located_errors_;
  if (diagnostic == Diagnostic::Warning) ++warnings_;
  return diagnostic;
}

std::string DiagnosticCounter::sentence(bool failed, bool errors_reported,
                                        std::span<const NumberedLine> lines) const {
  TestTotals tests = last_totals_in(lines);
  if (tests.reports == 0) tests = cargo_tests_;
  auto names = failed ? name_failed_tests(lines, tests) : "";
  if (failed ? tests.failed + tests.errors > 0 : tests.reports > 0)
    return describe_tests(tests) + (names.empty() ? "" : " ") + names;
  if (failed && (errors_ == 0 || !names.empty())) return names;
  if (errors_ == 0 && !errors_reported) {
    const bool built = warnings_ > 0 || std::ranges::any_of(lines, ends_cargo_build);
    return built ? "0 errors, " + count_of(warnings_, "warning") + '.' : "";
  }
  // A run that succeeded has got over its errors, unless a compiler reported them.
  const std::uint64_t errors = failed ? errors_ : located_errors_;
  std::string text;
  list(text, errors, count_of(errors, "error"));
  list(text, warnings_, count_of(warnings_, "warning"));
  return text.empty() ? text : text + '.';
}

}  // namespace palms::output
