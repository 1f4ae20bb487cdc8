#include <utility>

#include "os/posix/unix.hpp"
#include "os/uv_handle.hpp"

namespace palms::os {

struct ReadWatch::Handle {
  uv_poll_t uv;
  std::function<void()> on_readable;
};

ReadWatch::ReadWatch(Loop& loop, int descriptor, std::function<void()> on_readable)
    : handle_(new Handle{{}, std::move(on_readable)}) {
  require(uv_poll_init(loop.native(), &handle_->uv, descriptor));
  handle_->uv.data = handle_;
  uv_poll_start(&handle_->uv, UV_READABLE,
                [](uv_poll_t* poll, int, int) { static_cast<Handle*>(poll->data)->on_readable(); });
}

ReadWatch::~ReadWatch() {
  close_and_free(handle_);
}

}  // namespace palms::os
