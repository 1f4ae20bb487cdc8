// The fixtures are what the real tools printed, with the paths changed.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "os/fs.hpp"
#include "output/digest.hpp"
#include "output/streams.hpp"

namespace palms::output {
namespace {

struct Recording {
  std::string name;
  std::string counts;
  std::string cause;  // empty for a run that passed
};

class RealTool : public ::testing::TestWithParam<Recording> {};

TEST_P(RealTool, IsCountedAndItsCauseIsFoundAmongOtherOutput) {
  const auto& [name, counts, cause] = GetParam();
  const bool failed = !cause.empty();
  Digest digest({});
  digest.feed(testing::numbers(1, 1000));
  digest.feed(os::read_file(PALMS_FIXTURES "/output/" + name + ".log", 1 << 20).value());
  digest.feed(testing::numbers(1, 1000));
  EXPECT_EQ(digest.counts(failed), counts);
  EXPECT_EQ(digest.reports_errors(), failed);
  EXPECT_THAT(digest.condense(failed), ::testing::HasSubstr(cause));
}

INSTANTIATE_TEST_SUITE_P(
    DiagnosticCounter, RealTool,
    ::testing::ValuesIn(std::vector<Recording>{
        {"gcc_pass", "0 errors, 2 warnings."},
        {"gcc_fail", "2 errors, 1 warning.", "bad.c:3:3: error: ‘missing’ undeclared"},
        {"gcc_link_fail", "", "undefined reference to `absent'"},
        {"cargo_build_pass", "0 errors, 3 warnings."},
        {"cargo_build_fail", "2 errors, 2 warnings.", "expected `i32`, found `&str`"},
        {"cargo_test_pass", "Tests: 3 passed, 1 skipped."},
        {"cargo_test_fail", "Tests: 1 failed, 1 passed, 1 skipped. Failed: adds.", " right: 4"},
        {"cmake_pass", ""},
        {"cmake_fail", "1 error.", "FindAbsent.cmake"},
        {"ctest_pass", "Tests: 2 passed."},
        {"ctest_fail", "Tests: 1 failed, 2 passed. Failed: divides.", "expected 2, got 3"},
        {"pytest_pass", "Tests: 2 passed, 1 skipped."},
        {"pytest_fail", "Tests: 1 failed, 2 passed, 1 skipped. Failed: test_demo.py::test_divides.",
         "E       assert (7 // 2) == 4"},
        {"pytest_import_fail", "Tests: 1 error.", "No module named 'absent'"},
        {"unittest_pass", "Tests: 1 passed."},
        {"unittest_fail", "Tests: 1 failed, 1 passed. Failed: test_adds.",
         "AssertionError: 2 != 3"},
        {"npm_pass", "Tests: 2 passed."},
        {"npm_fail", "", "Missing script"},
        {"node_pass", "Tests: 2 passed."},
        {"node_fail", "Tests: 1 failed, 2 passed. Failed: divides.", "3.5 == 3"},
        {"node_tap_fail", "Tests: 1 failed, 2 passed. Failed: divides.", "actual: 3.5"},
        {"vitest_fail",
         "Tests: 2 failed, 124 passed. Failed: math > divides evenly; math > parses a date.",
         "expected 3.5 to be 4"},
        {"jest_fail",
         "Tests: 2 failed, 40 passed. Failed: math › divides evenly; math › parses a date.",
         "Received: 3.5"},
        {"mocha_fail", "Tests: 2 failed, 40 passed. Failed: divides evenly; parses a date.",
         "3.5 == 4"},
        {"go_fail", "Failed: TestDivide; TestParse.", "got 3, want 4"},
        {"tsc_pass", ""},
        {"tsc_fail", "2 errors.", "error TS2322"},
        {"tsc_pretty_fail", "2 errors.", "Cannot find name 'missing'"},
    }),
    [](const auto& test) { return test.param.name; });

std::string counts_of(std::string_view bytes, bool failed) {
  Digest digest({});
  digest.feed(bytes);
  return digest.counts(failed);
}

TEST(DiagnosticCounter, AFailureNeverSoundsHarmless) {
  EXPECT_EQ(counts_of("ImportError: no foo\n0 tests\n", true), "");
  EXPECT_EQ(counts_of("warning: odd\n", true), "");
  EXPECT_EQ(counts_of("=== 5 passed in 0.1s ===\n", true), "");
  EXPECT_EQ(counts_of("Ran 0 tests in 0.000s\n\nOK\n", true), "");
}

TEST(DiagnosticCounter, InventsNoCount) {
  EXPECT_EQ(counts_of("hello\n", false), "");
  EXPECT_EQ(counts_of("    3 | puts(\"error: x\");\nno error: fine\nerror::Kind\n", false), "");
  EXPECT_EQ(counts_of("warning: odd\nValueError: bad\n", false), "1 warning.");
}

TEST(DiagnosticCounter, LeavesOutPassesThatUnittestDoesNotTell) {
  EXPECT_EQ(counts_of("Ran 5 tests in 0.1s\n\nFAILED (failures=3)\n", true), "Tests: 3 failed.");
  EXPECT_EQ(counts_of("Ran 5 tests in 0.1s\n\nOK (expected failures=1)\n", false), "");
}

TEST(DiagnosticCounter, SaysWhenTheTotalsAreThoseOfTheLastOfSeveralRuns) {
  EXPECT_EQ(counts_of("1 failed in 0.1s\n2 passed in 0.1s\n", false), "Last test run: 2 passed.");
}

TEST(DiagnosticCounter, ReadsOtherRunnersTotals) {
  for (const auto* totals :
       {"Tests:       1 failed, 2 skipped, 4 passed, 7 total\n",
        "      Tests  1 failed | 4 passed | 2 skipped (7)\n",
        "  4 passing (9ms)\n  2 pending\n  1 failing\n", "7 examples, 1 failure, 2 pending\n",
        "[ERROR] Tests run: 7, Failures: 1, Errors: 0, Skipped: 2\n",
        "86% tests passed, 1 tests failed out of 7\n\nThe following tests did not run:\n"
        "\t  2 - b (Skipped)\n\t  3 - c (Skipped)\n",
        "[  PASSED  ] 4 tests.\n[  SKIPPED ] 2 tests, listed below:\n"
        "[  FAILED  ] 1 test, listed below:\n"}) {
    EXPECT_EQ(counts_of(totals, true), "Tests: 1 failed, 4 passed, 2 skipped.") << totals;
  }
}

TEST(DiagnosticCounter, NamesOnlyTheFirstOfManyFailedTests) {
  std::string lines;
  for (const auto* name : {"a", "b", "c", "d"})
    lines += std::string("FAILED t.py::") + name + " - boom\n";
  EXPECT_EQ(counts_of(lines + "4 failed in 0.1s\n", true),
            "Tests: 4 failed. First failed: t.py::a; t.py::b; t.py::c.");
  EXPECT_EQ(counts_of("[  FAILED  ] A.Adds (0 ms)\n", true), "Failed: A.Adds.");
  EXPECT_EQ(counts_of("rspec ./a_spec.rb:3 # A adds\n1 example, 1 failure\n", true),
            "Tests: 1 failed. Failed: A adds.");
  EXPECT_EQ(counts_of("1) install it\n● nginx.service\n", true), "");
}

TEST(DiagnosticCounter, ALogsErrorLinesAreNoCompilersErrors) {
  for (const bool failed : {false, true})
    EXPECT_EQ(counts_of(testing::times(200, "ERROR: cache miss\napp: ERROR: retry\n"), failed), "");
  EXPECT_EQ(counts_of("error: retrying\n", false), "");
  EXPECT_EQ(counts_of("a.c:1:1: error: boom\n", false), "1 error.");
}

TEST(Condenser, PassedTestsDoNotPadAFailure) {
  for (const std::string name : {"vitest_fail", "jest_fail", "mocha_fail", "go_fail"}) {
    const auto printed = os::read_file(PALMS_FIXTURES "/output/" + name + ".log", 1 << 20).value();
    Digest digest({});
    digest.feed(printed);
    const auto output = digest.condense(true);
    EXPECT_THAT(output, ::testing::Not(::testing::AnyOf(::testing::HasSubstr("✓"),
                                                        ::testing::HasSubstr("✔"),
                                                        ::testing::HasSubstr("PASS"))));
    EXPECT_LT(output.size(), printed.size() * 2 / 3) << name;
  }
}

}  // namespace
}  // namespace palms::output
