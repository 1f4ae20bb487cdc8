// One FSEvents stream: every change below some folders, with no descriptor for each file.
//
// libuv has one too, but it throws away the events that say that others were dropped.
#pragma once

#include <dispatch/dispatch.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace palms::os {

class FsEvents {
 public:
  // It runs on a thread of the system's, never after the destructor. `doubt` means that changes
  // were dropped, or merged into one for a whole tree.
  using Handler = std::function<void(std::string_view path, bool doubt)>;

  // The folders' paths are resolved ones, as those of the events will be.
  static Result<std::unique_ptr<FsEvents>> start(const std::vector<std::string>& folders,
                                                 Handler handler);
  FsEvents(const FsEvents&) = delete;
  FsEvents& operator=(const FsEvents&) = delete;
  ~FsEvents();

 private:
  explicit FsEvents(Handler handler);

  Handler handler_;
  dispatch_queue_t queue_;
  void* stream_ = nullptr;
  bool started_ = false;
};

}  // namespace palms::os
