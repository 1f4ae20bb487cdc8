#include "output/test_totals.hpp"

#include <algorithm>
#include <charconv>
#include <cstddef>

#include "base/text.hpp"
#include "output/ascii.hpp"

namespace palms::output {
namespace {

using Count = std::optional<std::uint64_t>;

Count count_at(std::string_view text) {
  std::uint64_t count = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), count);
  return parsed.ec == std::errc{} ? Count(count) : std::nullopt;
}

// The 3 of "3 passed", for " passed".
Count number_before(std::string_view line, std::string_view words) {
  for (auto at = line.find(words); at != std::string_view::npos; at = line.find(words, at + 1)) {
    const auto before = line.substr(0, at);
    if (const auto count = count_at(before.substr(before.find_last_not_of("0123456789") + 1)))
      return count;
  }
  return std::nullopt;
}

// The 3 of "Failures: 3", for "Failures: ".
Count number_after(std::string_view line, std::string_view words) {
  const auto at = line.find(words);
  return at == std::string_view::npos ? std::nullopt : count_at(line.substr(at + words.size()));
}

TestTotals listed_totals(std::string_view line) {
  const auto of = [&](std::string_view words) { return number_before(line, words).value_or(0); };
  return {of(" passed"), of(" failed"), of(" error"), of(" skipped") + of(" ignored")};
}

TestTotals out_of(std::uint64_t all, Count failed, Count errors, Count skipped) {
  TestTotals totals{0, failed.value_or(0), errors.value_or(0), skipped.value_or(0)};
  totals.passed = all - std::min(all, totals.failed + totals.errors + totals.skipped);
  return totals;
}

// "=== 1 failed, 2 passed in 0.01s ==="
bool is_pytest_totals(std::string_view line) {
  const auto text = line.substr(std::min(line.find_first_not_of("= "), line.size()));
  const auto number = leading(text, is_digit);
  const auto time = text.rfind(" in ");
  if (number.empty() || time == std::string_view::npos || !count_at(text.substr(time + 4)))
    return false;
  const auto word = leading(text.substr(number.size() + 1), is_letter);
  return holds(text.substr(time), ".") &&
         (word == "passed" || word == "failed" || word == "skipped" || word.starts_with("error"));
}

// Totals that one line holds, or that it opens.
std::optional<TestTotals> report_in(std::string_view line) {
  const bool jest = (line.starts_with("Tests: ") && line.ends_with(" total")) ||
                    (line.starts_with("Tests  ") && line.ends_with(')'));
  if (jest || is_pytest_totals(line)) return listed_totals(line);
  if (const auto all = number_after(line, " tests failed out of ")) {  // CTest
    return out_of(*all, number_before(line, " tests failed"), {}, {});
  }
  if (const auto all = number_after(line, "Tests run: "); all && !holds(line, "Time elapsed")) {
    return out_of(*all, number_after(line, "Failures: "), number_after(line, "Errors: "),
                  number_after(line, "Skipped: "));  // Maven
  }
  if (line.starts_with("[  PASSED  ] ")) {  // GoogleTest
    if (const auto passed = number_before(line, " test")) return TestTotals{*passed};
  }
  if (line.starts_with("# pass ") || line.starts_with("ℹ pass ")) {  // Node
    if (const auto passed = number_after(line, " pass ")) return TestTotals{*passed};
  }
  const auto first = count_at(line);
  const auto rest = line.substr(leading(line, is_digit).size());
  if (first && rest.starts_with(" passing (")) return TestTotals{*first};          // Mocha
  if (first && rest.starts_with(" example") && number_before(line, " failure")) {  // RSpec
    return out_of(*first, number_before(line, " failure"), {}, number_before(line, " pending"));
  }
  return std::nullopt;
}

// Node, Mocha, GoogleTest and CTest give the other numbers on the lines after the passes.
void continue_report(std::string_view line, TestTotals& totals) {
  const auto take = [](std::uint64_t& field, Count count) { field += count.value_or(0); };
  if (line.starts_with("# ") || line.starts_with("ℹ ")) {
    take(totals.failed, number_after(line, " fail "));
    take(totals.failed, number_after(line, " cancelled "));
    take(totals.skipped, number_after(line, " skipped "));
  } else if (line.ends_with(", listed below:")) {
    take(holds(line, "FAILED") ? totals.failed : totals.skipped, number_before(line, " test"));
  } else if (line.ends_with(" failing") || line.ends_with(" pending")) {
    take(line.ends_with(" failing") ? totals.failed : totals.skipped, count_at(line));
  } else if (count_at(line) && line.ends_with(" (Skipped)") && totals.passed > 0) {
    --totals.passed;  // CTest has counted it as not failed
    ++totals.skipped;
  }
}

// "Ran 2 tests in 0.1s", and then "OK" or "FAILED (failures=1)".
std::optional<TestTotals> unittest_report(std::string_view ran, std::string_view verdict) {
  if (!ran.starts_with("Ran ") || !(verdict.starts_with("OK") || verdict.starts_with("FAILED ("))) {
    return std::nullopt;
  }
  const auto all = number_before(ran, " test");
  // An expected failure or an unexpected success is none of the kinds that are counted here.
  if (!all || holds(verdict, "expected")) return std::nullopt;
  auto totals = out_of(*all, number_after(verdict, "(failures="), number_after(verdict, "errors="),
                       number_after(verdict, "skipped="));
  // One test can fail in several subtests, and an error can be a fixture's, outside any test.
  if (totals.failed > 1 || totals.errors > 0) totals.passed = 0;
  return totals;
}

}  // namespace

void add_cargo_totals(std::string_view line, TestTotals& sum) {
  if (!line.starts_with("test result: ") || !number_before(line, " passed;")) return;
  const TestTotals totals = listed_totals(line);
  sum = {sum.passed + totals.passed, sum.failed + totals.failed, 0, sum.skipped + totals.skipped,
         1};
}

TestTotals last_totals_in(std::span<const NumberedLine> lines) {
  constexpr std::size_t max_totals_bytes = 200;
  TestTotals totals;
  std::string_view previous;
  for (const auto& numbered : lines) {
    const auto line = trim(numbered.text);
    if (line.empty() || line.size() > max_totals_bytes) continue;
    auto report = report_in(line);
    if (!report) report = unittest_report(previous, line);
    if (report) {
      report->reports = totals.reports + 1;
      totals = *report;
    } else if (totals.reports > 0) {
      continue_report(line, totals);
    }
    previous = line;
  }
  return totals;
}

}  // namespace palms::output
