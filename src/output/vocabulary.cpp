#include "output/vocabulary.hpp"

#include <array>
#include <cstddef>
#include <initializer_list>

namespace palms::output {
namespace {

constexpr WordKey pair_key(WordKey first, WordKey second) {
  return first * 0x9E3779B97F4A7C15 + second;
}

// A hash table that the compiler fills, so that it costs nothing to start.
class Vocabulary {
 public:
  constexpr void add(Meaning meaning, std::initializer_list<std::string_view> phrases) {
    for (const auto phrase : phrases) {
      const auto space = phrase.find(' ');
      const WordKey key =
          space == std::string_view::npos
              ? key_of(phrase)
              : pair_key(key_of(phrase.substr(0, space)), key_of(phrase.substr(space + 1)));
      entries_[index_of(key)] = {key, meaning};
    }
  }

  constexpr Meaning find(WordKey key) const { return entries_[index_of(key)].meaning; }

 private:
  struct Entry {
    WordKey key = 0;
    Meaning meaning = Meaning::None;
  };

  constexpr std::size_t index_of(WordKey key) const {
    std::size_t index = (pair_key(key, 0) >> 32) % entries_.size();
    while (entries_[index].key != key && entries_[index].key != 0) {
      index = (index + 1) % entries_.size();
    }
    return index;
  }

  std::array<Entry, 1024> entries_{};
};

constexpr Vocabulary vocabulary = [] {
  Vocabulary words;
  words.add(Meaning::Error, {"error", "err", "fatal", "panic", "exception", "critical"});
  words.add(Meaning::Fail,
            {"fail", "fails", "failure", "failures", "failing", "errors", "errored"});
  words.add(Meaning::Failed, {"failed"});
  words.add(Meaning::Warning, {"warning", "warnings", "warn", "deprecated"});
  words.add(Meaning::Crash, {"panicked", "segfault", "segmentation fault", "core dumped",
                             "bus error", "terminate called", "double free", "stack smashing",
                             "illegal instruction", "point exception"});
  words.add(Meaning::Crash,
            {"undefined reference", "undefined symbol", "undefined symbols", "multiple definition",
             "syntax error", "parse error", "fatal error", "assertion failed", "assertion failure",
             "recent call", "uncaught exception", "unhandled exception", "exception in",
             "error occurred", "error ts"});
  words.add(Meaning::Trouble,
            {"cannot",       "unable",        "denied",         "refused",      "aborted",
             "aborting",     "killed",        "crashed",        "undefined",    "unresolved",
             "unexpected",   "invalid",       "illegal",        "missing",      "mismatch",
             "unrecognized", "unsupported",   "unavailable",    "forbidden",    "unauthorized",
             "conflict",     "rejected",      "violation",      "exceeded",     "incorrect",
             "incompatible", "unmet",         "corrupt",        "deadlock",     "terminated",
             "uncaught",     "unhandled",     "not found",      "no such",      "could not",
             "couldn t",     "can t",         "didn t",         "doesn t",      "did not",
             "does not",     "timed out",     "of memory",      "no space",     "no rule",
             "not defined",  "not allowed",   "not permitted",  "too long",     "too many",
             "caused by",    "went wrong",    "stack overflow", "timeout",      "unknown",
             "offense",      "offenses",      "overflow",       "leak",         "leaked",
             "broken",       "stalled",       "should be",      "must be",      "not assignable",
             "not exist",    "not supported", "not match",      "not installed"});
  // The system's own words for a refusal, and those of shells and loaders.
  words.add(Meaning::Trouble,
            {"already in", "only file", "unreachable", "reset by", "not recognized",
             "unbound variable", "no module", "no matching", "halted", "died"});
  words.add(Meaning::Exit, {"exit code", "exit status", "exited with", "exit value", "return code",
                            "error code", "exited abnormally", "zero exit", "zero code"});
  words.add(Meaning::Detail, {"expected", "actual", "assert", "assertion", "but got", "but was",
                              "stacktrace", "backtrace", "traceback", "stack trace"});
  words.add(Meaning::DebugLevel, {"debug", "trace"});
  return words;
}();

}  // namespace

Meaning meaning_of(WordKey word) {
  return vocabulary.find(word);
}

Meaning meaning_of(WordKey first, WordKey second) {
  return first == 0 ? Meaning::None : vocabulary.find(pair_key(first, second));
}

}  // namespace palms::output
