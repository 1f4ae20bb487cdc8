// Notices a test runner that has printed its totals and now waits for file changes, in a run that
// is expected to end.
#pragma once

#include <string_view>

#include "keeper/run_context.hpp"

namespace palms::keeper {

class WatchModeDetector {
 public:
  explicit WatchModeDetector(const RunContext& run);

  void on_output(std::string_view raw);
  void stop() {
    quiet_.stop();
    active_ = false;
  }
  bool found() const { return found_; }

 private:
  RunContext run_;
  os::Timer quiet_;
  bool active_;
  bool watches_;  // its command or its output says so
  bool found_ = false;
};

}  // namespace palms::keeper
