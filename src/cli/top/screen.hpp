// The terminal's alternate screen, while this lives. Only rows that changed are written, and none
// is cleared first, so nothing flickers.
#pragma once

#include <string>
#include <vector>

#include "base/result.hpp"

namespace palms::cli {

class Screen {
 public:
  Screen();
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen();

  // One for each row of the terminal, and each narrower than it.
  Result<> draw(std::vector<std::string> rows);
  // After a resize or a suspension, when what the terminal shows is not known.
  void forget();

 private:
  std::vector<std::string> shown_;
};

}  // namespace palms::cli
