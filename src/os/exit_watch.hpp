// Hears of the end of any process, not only of a child.
#pragma once

#include <functional>
#include <memory>

#include "base/result.hpp"
#include "os/loop.hpp"
#include "os/process.hpp"

namespace palms::os {

class ExitWatch {
 public:
  // `on_exit` comes once. Errc::NotFound when the process has ended already.
  static Result<std::unique_ptr<ExitWatch>> start(Loop& loop, ProcessId id,
                                                  std::function<void()> on_exit);
  ~ExitWatch();

 private:
  ExitWatch();

  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace palms::os
