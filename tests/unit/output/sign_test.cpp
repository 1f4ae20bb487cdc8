#include "output/sign.hpp"

#include <gtest/gtest.h>

#include <string>

#include "output/stems.hpp"

namespace palms::output {
namespace {

TEST(Sign, TellsKindsOfLineApart) {
  EXPECT_EQ(sign_of("a.c:3:1: error: boom"), Sign::Diagnostic);
  EXPECT_EQ(sign_of("java.io.IOException: closed"), Sign::Error);
  EXPECT_EQ(sign_of("^[[31merror^[[0m: boom"), Sign::Error);
  EXPECT_EQ(sign_of("3 tests failed"), Sign::Failure);
  EXPECT_EQ(sign_of("No such file: a"), Sign::Complaint);
  EXPECT_EQ(sign_of("child exited with 2"), Sign::Exit);
  EXPECT_EQ(sign_of("[info]   at a.B.c(B.scala:1)"), Sign::Frame);
  EXPECT_EQ(sign_of("at main, /a/b.ps1:12"), Sign::Frame);
  EXPECT_EQ(sign_of("at least 2 tests failed"), Sign::Failure);
  EXPECT_EQ(sign_of("   Compiling a v1.0"), Sign::Progress);
  EXPECT_EQ(sign_of("warning: error: is a label"), Sign::Warning);
}

TEST(Sign, KnowsErrorsWithoutALabel) {
  for (const auto* line :
       {"AssertionError", "cannot load such file -- a (LoadError)", R"(level=error msg="boom")",
        R"({"level":"error","msg":"boom"})", "terminate called after throwing an instance of 'A'",
        "checking for a... configure: error: no a"}) {
    EXPECT_EQ(sign_of(line), Sign::Error) << line;
  }
}

TEST(Sign, AnApostropheIsNoQuoteAndATimeIsNoCount) {
  EXPECT_EQ(sign_of("Can't locate A.pm"), Sign::Complaint);
  EXPECT_EQ(sign_of("print('cannot')"), Sign::Mention);
  EXPECT_EQ(sign_of("case adds failed (0.1 seconds)"), Sign::Trouble);
  EXPECT_EQ(sign_of("cases that failed: 0."), Sign::None);
}

TEST(Sign, NamesFlagsAndZerosAreNoErrors) {
  for (const auto* line :
       {"cc -Werror -c src/error.c", "Compiling quick-error v1.2", "0 errors, 0 failed",
        "Failures: 0, Errors: 0", "no errors found", "child exited with 0",
        "use std::error::Error;", "test_error (a.B) ... ok", "✓ throws TypeError: bad"}) {
    EXPECT_LE(sign_of(line), Sign::Passed) << line;
  }
}

TEST(Sign, ShapesIgnoreNumbersButNotZero) {
  EXPECT_EQ(shape_of("retry 1 of id 4f3a"), shape_of("retry 22 of id 9c0"));
  EXPECT_NE(shape_of("0 failed"), shape_of("1 failed"));
  EXPECT_NE(shape_of("no foo"), shape_of("no bar"));
}

TEST(Stems, AreFoundAtEveryAlignmentInAnyCase) {
  for (std::size_t before = 0; before < 50; ++before) {
    for (const std::size_t after : {0U, 1U, 40U}) {
      const auto around = [&](const char* word) {
        return std::string(before, ' ') + word + std::string(after, ' ');
      };
      EXPECT_EQ(find_stem(around("ErRoR")), before);
      EXPECT_EQ(find_stem(around("segfault")), before);
      EXPECT_EQ(find_stem(around("erro -Werror error.c")), std::string::npos);
    }
  }
}

}  // namespace
}  // namespace palms::output
