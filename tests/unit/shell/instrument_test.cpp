#include "shell/instrument.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

namespace palms::shell {
namespace {

std::size_t steps_in(const std::string& script) {
  return instrument(script, Dialect::Bash).value().steps.size();
}

TEST(Instrument, LeavesOneCommandAsItIs) {
  EXPECT_EQ(instrument("make -j2 >log", Dialect::Bash).value().script, "make -j2 >log");
}

TEST(Instrument, AddsNothingToALoopOfBuiltins) {
  EXPECT_EQ(steps_in("g() { n=$((n + 1)); }; f() { g; return 0; }\n"
                     "while [ $n -lt 9 ]; do f; false || :; true; echo $n; cd .; done"),
            0U);
}

TEST(Instrument, LeavesAFunctionAloneThatRunsOutOfSight) {
  const std::string definition = "f() { make | tail; }; ";
  EXPECT_TRUE(instrument(definition + "f", Dialect::Bash).value().copies_output);
  for (const auto* use : {"x=$(f)", "for x in $(f); do :; done", "echo `f`", "export -f f",
                          "trap f EXIT", "f || :"}) {
    EXPECT_FALSE(instrument(definition + "f; " + use, Dialect::Bash).value().copies_output) << use;
  }
}

TEST(Instrument, RefusesWhatTheShellWouldNotRead) {
  for (const auto* script : {"a; echo 'b", "a | ", "a; echo f(x)", "a; fi", "if a; then b", "a;; b",
                             "a; b \\", "{ a; b }", "a && && b"}) {
    EXPECT_FALSE(instrument(script, Dialect::Bash)) << script;
  }
}

TEST(Instrument, RefusesDeepNesting) {
  for (const std::string opening : {"( ", "$(", "${a:-", "{ ", "f() ", "$((\"", "<("}) {
    std::string script;
    for (int i = 0; i < 100'000; ++i) script += opening;
    EXPECT_FALSE(instrument(script, Dialect::Bash)) << opening;
  }
}

RC_GTEST_PROP(Instrument, KeepsEveryLetterAndLineOfAnyText, ()) {
  const auto pieces = *rc::gen::container<std::vector<std::string>>(
      rc::gen::element<std::string>("a", "a", "a ", " ", "; ", "\n", " | tail", " | head", " && b",
                                    " || b", "'", "(", ")", "$(", "<<a", "#", "f() "));
  std::string script;
  for (const auto& piece : pieces) {
    script += piece;
    const auto result = instrument(script, Dialect::Bash);
    if (!result) continue;
    RC_ASSERT(std::ranges::count(result->script, '\n') == std::ranges::count(script, '\n'));
    std::size_t at = 0;
    for (const char letter : script) RC_ASSERT((at = result->script.find(letter, at) + 1) != 0U);
  }
}

}  // namespace
}  // namespace palms::shell
