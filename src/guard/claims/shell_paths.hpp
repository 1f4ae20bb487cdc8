// Which paths a shell's words mean, as far as that can be told without running anything.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "shell/script.hpp"

namespace palms::guard {

constexpr std::size_t most_paths_of_a_word = 2000;

// Follows `cd` through the commands of one script.
class ShellFolder {
 public:
  explicit ShellFolder(std::string start) : by_scope_{{"", start}}, previous_(std::move(start)) {}

  // Where `command` runs. Call it for each command, in order. A `cd` to a computed folder is taken
  // to stay where it is.
  std::string visit(const shell::SimpleCommand& command);

 private:
  std::map<std::string, std::string> by_scope_;
  std::string previous_;
};

// The absolute paths that `word` stands for in `folder`: ~, $HOME, $PWD and wildcards are expanded.
// None for a word with any other variable.
std::vector<std::string> paths_of_word(const std::string& folder, const std::string& word);

}  // namespace palms::guard
