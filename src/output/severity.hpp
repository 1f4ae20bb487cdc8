// What one line says about a failure, judged by its shape and its words alone. The rules know
// common English and the habits of compilers and test runners, and no single project.
#pragma once

#include <cstdint>
#include <string_view>

namespace palms::output {

// From the least telling to the most.
enum class LineSeverity {
  None,
  Progress,    // "Compiling serde v1.0"
  Passed,      // "ok 3 - handles an error"
  Frame,       // "at Parser.parse (parser.js:12:3)"
  Warning,     // "warning: unused variable"
  Mention,     // "checking error handling"
  Location,    // "src/a.py:3:80: line too long"
  Detail,      // "Expected: 3", a diff, a caret under a line
  Trouble,     // "no such file", "timed out"
  Exit,        // "exited with code 2": the cause stands above it
  Complaint,   // "Failed to open a.txt"
  Failure,     // "FAILED test_adds", "2 failed"
  Error,       // "error: boom", "ValueError: bad"
  Diagnostic,  // an error with its place: "a.c:3:1: error: boom"
  Blamed,      // not by its shape: the contract says that it fails the run
};

LineSeverity severity_of(std::string_view line);

// "src/a.c:3" or "a.ts(3," in the first word.
bool opens_with_position(std::string_view line);

// "=== RUN TestAdd": what follows, up to its verdict, is that test's output.
bool announces_test(std::string_view line);

// "$ make", as scripts and package managers announce what they run.
bool echoes_command(std::string_view line);

// The head of a unified diff or of one of its hunks, and a line that may belong to one.
bool opens_diff(std::string_view line);
bool continues_diff(std::string_view line);

// `line` without an opening "[info] " or "[12:00:01] ", under which the real indentation starts.
std::string_view without_tag(std::string_view line);

// Equal for lines that differ only in numbers, ids and punctuation. Zero is not like other numbers.
std::uint64_t fingerprint_of(std::string_view line);

}  // namespace palms::output
