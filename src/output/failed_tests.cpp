#include "output/failed_tests.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <string_view>

#include "base/text.hpp"
#include "output/ascii.hpp"

namespace palms::output {
namespace {

struct FailureForm {
  std::string_view mark;  // spares most lines the pattern
  const char* pattern;    // of a whole trimmed line; its group is the name
  bool unmistakable = false;
};

// The form that names a test best comes first, where a runner has several.
constexpr FailureForm failure_forms[] = {
    {"::", R"((?:FAILED|ERROR) (\S+::.+?)(?: - .*)?)", true},              // pytest
    {" FAILED", R"((?:test )?(.+) (?:\.\.\.|---) FAILED)"},                // cargo
    {"--- FAIL: ", R"(--- FAIL: (\S+) \(.*)", true},                       // Go
    {"[  FAILED  ] ", R"(\[  FAILED  \] (\S+\.[^\s,]+).*)", true},         // GoogleTest
    {"FAIL ", R"(FAIL +.+? > (.+))"},                                      // Vitest
    {"● ", R"(● (?:Console|Test suite failed to run|(.+)))"},              // Jest
    {"not ok ", R"(not ok \d+ (?:- )?([^#]+))"},                           // TAP
    {"✖ ", R"(✖ (.+) \([\d.]+ms\))"},                                      // Node
    {" (", R"((?:FAIL|ERROR): (\w+) \(\w+\.\S+\).*)"},                     // unittest
    {" - ", R"(\d+ - (.+) \((?:Failed|Timeout|SEGFAULT|.*aborted)\).*)"},  // CTest
    {"rspec ", R"(rspec \S+ # (.+))"},                                     // RSpec
    {"<<< ", R"((?:\[ERROR\] )?([^\s(]+)\S* +(?:-- )?Time elapsed.*)"},    // Maven
    {") ", R"(\d+\) (.+))"},                                               // Mocha
};

}  // namespace

std::vector<std::string> failed_tests_in(std::span<const NumberedLine> lines, std::size_t most,
                                         bool confirmed) {
  std::vector<std::string> names;
  for (const auto& form : failure_forms) {
    const auto is_marked = [&](const NumberedLine& line) { return holds(line.text, form.mark); };
    if (!(confirmed || form.unmistakable) || std::ranges::none_of(lines, is_marked)) continue;
    const RE2 pattern(form.pattern);
    for (const auto& line : lines) {
      const auto text = trim(line.text);
      std::string name;
      if (!is_marked(line) || !RE2::FullMatch({text.data(), text.size()}, pattern, &name)) continue;
      // A subtest of Go is named after its test.
      const auto is_known = [&](const std::string& known) {
        return name == known || name.starts_with(known + '/');
      };
      if (!name.empty() && std::ranges::none_of(names, is_known)) names.push_back(name);
      if (names.size() == most) break;
    }
    if (!names.empty()) break;
  }
  return names;
}

}  // namespace palms::output
