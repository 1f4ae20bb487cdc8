// The least of line editing, for a run whose input is a pipe. The terminal's own would hold back
// the detach key until Enter.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace palms::cli {

class LineEditor {
 public:
  struct Effect {
    std::string echo;
    std::optional<std::string> input;  // for the run
    bool eof = false;
  };

  // Takes one key from split_keys. A line takes no more characters once it has 64 KiB.
  Effect press(std::string_view key);

 private:
  std::string erase_last();

  std::string line_;
};

}  // namespace palms::cli
