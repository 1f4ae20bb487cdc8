#include "output/severity.hpp"

#include <gtest/gtest.h>

#include <string>

#include "output/keywords.hpp"

namespace palms::output {
namespace {

TEST(LineSeverity, TellsKindsOfLineApart) {
  EXPECT_EQ(severity_of("a.c:3:1: error: boom"), LineSeverity::Diagnostic);
  EXPECT_EQ(severity_of("java.io.IOException: closed"), LineSeverity::Error);
  EXPECT_EQ(severity_of("^[[31merror^[[0m: boom"), LineSeverity::Error);
  EXPECT_EQ(severity_of("3 tests failed"), LineSeverity::Failure);
  EXPECT_EQ(severity_of("    [-] adds two numbers 12ms"), LineSeverity::Failure);
  EXPECT_EQ(severity_of("org.junit.ComparisonFailure: wanted 1"), LineSeverity::Error);
  EXPECT_EQ(severity_of("test_a.py::test_b XFAIL (cannot parse yet)"), LineSeverity::Passed);
  EXPECT_EQ(severity_of("No such file: a"), LineSeverity::Complaint);
  EXPECT_EQ(severity_of("child exited with 2"), LineSeverity::Exit);
  EXPECT_EQ(severity_of("[info]   at a.B.c(B.scala:1)"), LineSeverity::Frame);
  EXPECT_EQ(severity_of("at main, /a/b.ps1:12"), LineSeverity::Frame);
  EXPECT_EQ(severity_of("at least 2 tests failed"), LineSeverity::Failure);
  EXPECT_EQ(severity_of("   Compiling a v1.0"), LineSeverity::Progress);
  EXPECT_EQ(severity_of("warning: error: is a label"), LineSeverity::Warning);
}

TEST(LineSeverity, KnowsErrorsWithoutALabel) {
  for (const auto* line :
       {"AssertionError", "cannot load such file -- a (LoadError)", R"(level=error msg="boom")",
        R"({"level":"error","msg":"boom"})", "terminate called after throwing an instance of 'A'",
        "checking for a... configure: error: no a"}) {
    EXPECT_EQ(severity_of(line), LineSeverity::Error) << line;
  }
}

TEST(LineSeverity, KnowsWhatOnlyLooksLikeAFrameOrADiff) {
  EXPECT_EQ(severity_of("#7 0.149 ERROR: no network"), LineSeverity::Error);
  EXPECT_EQ(severity_of("#7 0x4005d0 in main a.c:3"), LineSeverity::Frame);
  EXPECT_EQ(severity_of("+++ export A=1"), LineSeverity::None);
  EXPECT_EQ(severity_of("+++ b/a.c"), LineSeverity::Detail);
  EXPECT_EQ(severity_of("t.py::test_message[Could not open]"), LineSeverity::None);
}

TEST(LineSeverity, AnApostropheIsNoQuoteAndATimeIsNoCount) {
  EXPECT_EQ(severity_of("Can't locate A.pm"), LineSeverity::Complaint);
  EXPECT_EQ(severity_of("print('cannot')"), LineSeverity::Mention);
  EXPECT_EQ(severity_of("case adds failed (0.1 seconds)"), LineSeverity::Trouble);
  EXPECT_EQ(severity_of("cases that failed: 0."), LineSeverity::None);
}

TEST(LineSeverity, NamesFlagsAndZerosAreNoErrors) {
  for (const auto* line :
       {"cc -Werror -c src/error.c", "Compiling quick-error v1.2", "0 errors, 0 failed",
        "Failures: 0, Errors: 0", "no errors found", "child exited with 0",
        "use std::error::Error;", "test_error (a.B) ... ok", "✓ throws TypeError: bad"}) {
    EXPECT_LE(severity_of(line), LineSeverity::Passed) << line;
  }
}

TEST(LineSeverity, ShapesIgnoreNumbersButNotZero) {
  EXPECT_EQ(fingerprint_of("retry 1 of id 4f3a"), fingerprint_of("retry 22 of id 9c0"));
  EXPECT_NE(fingerprint_of("0 failed"), fingerprint_of("1 failed"));
  EXPECT_NE(fingerprint_of("no foo"), fingerprint_of("no bar"));
}

TEST(Stems, AreFoundAtEveryAlignmentInAnyCase) {
  for (std::size_t before = 0; before < 50; ++before) {
    for (const std::size_t after : {0U, 1U, 40U}) {
      const auto around = [&](const char* word) {
        return std::string(before, ' ') + word + std::string(after, ' ');
      };
      EXPECT_EQ(find_keyword(around("ErRoR")), before);
      EXPECT_EQ(find_keyword(around("segfault")), before);
      EXPECT_EQ(find_keyword(around("erro -Werror error.c")), std::string::npos);
    }
  }
}

}  // namespace
}  // namespace palms::output
