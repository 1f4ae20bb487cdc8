#include "os/file_follower.hpp"

#include <algorithm>
#include <utility>

#include "os/pipe_system.hpp"
#include "os/uv_handle.hpp"

namespace palms::os {
namespace {

constexpr std::size_t follow_block_bytes = std::size_t{128} << 10;
// Gathers small writes, and spares the shortest commands a watch.
constexpr Millis follow_delay{10};
constexpr Millis interval_without_watch{250};

}  // namespace

Result<File> open_again(const File& file) {
  const auto path = path_of_descriptor(file.descriptor());
  if (path.empty()) return fail(Errc::Unsupported, "the file cannot be opened again");
  return File::open(path, File::Mode::Read);
}

struct FileFollower::Watch {
  uv_fs_event_t uv;
  FileFollower* owner;
};

FileFollower::FileFollower(Loop& loop, File file, std::function<void(std::string_view)> on_data)
    : loop_(loop),
      file_(std::move(file)),
      on_data_(std::move(on_data)),
      offset_(file_.size().value_or(0)),
      timer_(loop) {
  timer_.start(follow_delay, [this] { look(); });
}

FileFollower::~FileFollower() {
  if (watch_ != nullptr) close_and_free(watch_);
}

std::uint64_t FileFollower::unread_bytes() const {
  const auto size = file_.size().value_or(0);
  return size - std::min(size, offset_);
}

void FileFollower::drain() {
  const auto end = end_.value_or(file_.size().value_or(offset_));
  while (read_block(end)) {
  }
}

void FileFollower::stop() {
  if (!end_) end_ = file_.size().value_or(offset_);
  timer_.stop();
  if (watch_ != nullptr) close_and_free(std::exchange(watch_, nullptr));
}

bool FileFollower::read_block(std::uint64_t end) {
  if (end < offset_) offset_ = 0;  // emptied, as by `>/dev/stdout`
  buffer_.resize(std::min<std::uint64_t>(end - offset_, follow_block_bytes));
  const auto count = buffer_.empty() ? 0 : file_.read_at(offset_, buffer_).value_or(0);
  offset_ += count;
  if (count > 0) on_data_({buffer_.data(), count});
  return count > 0;
}

void FileFollower::look() {
  if (watch_ == nullptr) {
    watch_ = new Watch{{}, this};
    uv_fs_event_init(loop_.native(), &watch_->uv);
    watch_->uv.data = watch_;
    const auto changed = [](uv_fs_event_t* handle, const char*, int, int) {
      auto* self = static_cast<Watch*>(handle->data)->owner;
      if (!std::exchange(self->look_is_due_, true))
        self->timer_.start(follow_delay, [self] { self->look(); });
    };
    const auto path = path_of_descriptor(file_.descriptor());
    watching_ = uv_fs_event_start(&watch_->uv, changed, path.c_str(), 0) == 0;
  }
  // A few blocks at a time, so that a flood keeps the loop from no stop.
  const auto end = file_.size().value_or(offset_);
  for (int blocks = 0; blocks < 64 && !end_ && read_block(end);) ++blocks;
  look_is_due_ = offset_ < end || !watching_;
  if (look_is_due_ && !end_)
    timer_.start(offset_ < end ? Millis(1) : interval_without_watch, [this] { look(); });
}

}  // namespace palms::os
