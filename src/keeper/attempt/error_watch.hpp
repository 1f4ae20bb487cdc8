// Notices, once, that a watcher or server has printed nothing but errors for a while. It will not
// end by itself, so nobody would hear of that otherwise.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "keeper/run_context.hpp"
#include "output/pattern.hpp"

namespace palms::keeper {

class ErrorWatch {
 public:
  explicit ErrorWatch(const RunContext& run);

  void on_output();
  void stop();

 private:
  void watch_lines();
  bool take(std::string_view line);
  void look();

  RunContext run_;
  bool active_;
  std::optional<output::Pattern> notified_;  // its lines are told anyway
  std::shared_ptr<bool> watching_;           // the digest is giving it every line
  os::Timer timer_;
  store::LiveNotice errors_;  // the unbroken run of them that the output ends with
  Millis first_error_{};
  Millis last_error_{};
  Millis next_watch_{};
  bool only_errors_ = true;
};

}  // namespace palms::keeper
