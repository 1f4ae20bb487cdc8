// Tells which paths below a root may have changed. It names paths and no more: what became of one
// is for its user to find out, on another thread, since a stalled loop overflows the system's
// queue.
//
// Paths are relative to the root, which itself is "". A folder that appears, vanishes or moves is
// reported by its own path, and what is inside it need not be.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/result.hpp"
#include "os/loop.hpp"

namespace palms::os {

class Watcher {
 public:
  // Both run on the loop's thread, and neither may destroy the watcher.
  struct Handlers {
    std::function<void(std::string path)> on_change;
    std::function<void()> on_overflow;  // changes were dropped, so any path may have changed
  };

  static Result<std::unique_ptr<Watcher>> open(Loop& loop, std::string root, Handlers handlers);
  ~Watcher();

  // From its return on, changes to the entries of the folder that is now at this path are reported.
  // A system that watches whole trees may report those of other folders too. Errc::NoSpace when no
  // watch is left. Any thread may call these two.
  Result<> include(const std::string& folder);
  void exclude(const std::string& folder);

  // Reports every change that was made before the call.
  void drain();

 private:
  struct Parts;
  explicit Watcher(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

}  // namespace palms::os
