// The words and pairs of words that speak of a failure.
#pragma once

#include <cstdint>
#include <string_view>

namespace palms::output {

enum class Meaning {
  None,
  Error,   // a label when it stands out, as in "error:"
  Fail,    // a verdict when it stands out, as in "FAIL" or "2 failures"
  Failed,  // the same, and trouble wherever it stands
  Warning,
  Crash,  // an error wherever it stands
  Trouble,
  Exit,  // tells of a failure unless a zero follows
  Detail,
  DebugLevel,  // a log level that says that nothing is wrong
};

// Stands for a word, in any case.
using WordKey = std::uint64_t;

constexpr WordKey key_of(std::string_view word) {
  WordKey key = 0;
  for (const char letter : word) key = key * 131 + static_cast<unsigned char>(letter | 0x20);
  return key;
}

Meaning meaning_of(WordKey word);
Meaning meaning_of(WordKey first, WordKey second);

}  // namespace palms::output
