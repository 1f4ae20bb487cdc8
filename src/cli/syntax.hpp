// What a verb accepts, as data. Parsing and help both follow from it.
#pragma once

#include <cstddef>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace palms::cli {

struct Flag {
  std::string name;        // "task-id"
  std::string_view value;  // "TIME" or "kill|keep". Empty for a switch, which also takes --no-NAME
  std::string_view help;   // empty: accepted, but not listed
  char letter = 0;
  std::vector<std::string> aliases;
  std::string_view section = "Options";
};

// The words that are not flags.
struct Operands {
  static constexpr std::size_t many = std::numeric_limits<std::size_t>::max();

  std::string_view name;  // "ID"
  std::size_t min = 0;
  std::size_t max = 0;
};

struct Example {
  std::string_view command;
  std::string_view purpose;
};

struct Syntax {
  std::vector<std::string_view> usage;  // each is what follows "palms VERB"
  std::string_view description;         // a newline starts a paragraph
  Operands operands;
  bool takes_command = false;  // the words after "--" are a command, not more operands
  std::vector<Flag> flags;
  std::vector<std::string_view> most_used;  // names of flags, which the help lists first
  std::vector<Example> examples;
  // Names the flag that an unknown one stands for, or none.
  std::string (*guess_flag)(std::string_view unknown) = nullptr;
};

}  // namespace palms::cli
