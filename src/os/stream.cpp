#include "os/stream.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "os/error.hpp"
#include "os/pipe_system.hpp"
#include "os/uv_handle.hpp"

namespace palms::os {
namespace {

struct WriteRequest {
  uv_write_t uv;
  std::string bytes;
};

}  // namespace

Result<Pipe> Pipe::make(Use use) {
  std::array<uv_file, 2> ends{};
  const auto flags = [&](Use one) {
    return use == one || use == Use::BothOurs ? UV_NONBLOCK_PIPE : 0;
  };
  const int code = uv_pipe(ends.data(), flags(Use::WeRead), flags(Use::WeWrite));
  if (code < 0) return uv_failure(code, "make a pipe");
  return Pipe{File(ends[0]), File(ends[1])};
}

void Pipe::enlarge() const {
  enlarge_pipe(read_end.descriptor());
}

struct Stream::Handle {
  uv_pipe_t uv;
  int descriptor;
  std::function<void(std::string_view)> on_data;
  std::function<void()> on_end;
  std::function<void()> on_flushed;
  std::size_t queued = 0;
  bool ended = false;
  bool filled_buffer = false;

  uv_stream_t* stream() { return reinterpret_cast<uv_stream_t*>(&uv); }
  bool closing() { return uv_is_closing(reinterpret_cast<uv_handle_t*>(&uv)) != 0; }
  std::span<char> buffer() const { return static_cast<Loop*>(uv.loop->data)->read_buffer(); }

  // A callback may destroy the Stream, and this handle outlives that.
  void drain() {
    // The caller may be in the middle of reading the loop's own buffer.
    constexpr std::size_t size = std::size_t{64} << 10;
    if (ended) return;
    const auto own = std::make_unique_for_overwrite<char[]>(size);
    const auto bound = pipe_capacity(descriptor);
    for (std::size_t taken = 0; taken <= bound && !ended && !closing();) {
      const auto count = read_available(descriptor, {own.get(), size});
      if (!count) return;
      if (*count == 0) return end();
      taken += *count;
      on_data({own.get(), *count});
    }
  }

  void end() {
    uv_read_stop(stream());
    if (!std::exchange(ended, true)) on_end();
  }
};

Stream::Stream(Loop& loop, File file)
    : handle_(new Handle{.descriptor = file.descriptor()}), descriptor_(file.descriptor()) {
  uv_pipe_init(loop.native(), &handle_->uv, 0);
  handle_->uv.data = handle_;
  require(uv_pipe_open(&handle_->uv, file.release()));
}

Stream::~Stream() {
  close_and_free(handle_);
}

void Stream::read(std::function<void(std::string_view)> on_data, std::function<void()> on_end) {
  handle_->on_data = std::move(on_data);
  handle_->on_end = std::move(on_end);
  resume();
}

void Stream::pause() {
  uv_read_stop(handle_->stream());
}

void Stream::resume() {
  if (handle_->ended) return;
  const auto lend = [](uv_handle_t* handle, std::size_t, uv_buf_t* lent) {
    auto& own = *static_cast<Handle*>(handle->data);
    const auto buffer = own.buffer();
    // Left to itself, libuv would read 32 buffers of a flood before it saw a stop or a deadline.
    const bool gives_way = std::exchange(own.filled_buffer, false);
    *lent = uv_buf_init(buffer.data(), gives_way ? 0 : static_cast<unsigned>(buffer.size()));
  };
  const auto take = [](uv_stream_t* stream, ssize_t count, const uv_buf_t* lent) {
    auto* handle = static_cast<Handle*>(stream->data);
    handle->filled_buffer = std::cmp_equal(count, handle->buffer().size());
    if (count > 0) handle->on_data({lent->base, static_cast<std::size_t>(count)});
    if (count >= 0 || count == UV_ENOBUFS) return;
    // libuv takes a short read and a hang-up for the end, and a terminal gives only short reads.
    if (count == UV_EOF) handle->drain();
    if (!handle->closing()) handle->end();
  };
  uv_read_start(handle_->stream(), lend, take);
}

void Stream::drain() {
  handle_->drain();
}

void Stream::write(std::string bytes) {
  auto buffer = uv_buf_init(bytes.data(), static_cast<unsigned>(bytes.size()));
  const auto sent =
      static_cast<std::size_t>(std::max(uv_try_write(handle_->stream(), &buffer, 1), 0));
  if (sent == bytes.size()) return;
  auto* request = new WriteRequest{{}, std::move(bytes.erase(0, sent))};
  request->uv.data = request;
  buffer = uv_buf_init(request->bytes.data(), static_cast<unsigned>(request->bytes.size()));
  const auto written = [](uv_write_t* write, int) {
    const std::unique_ptr<WriteRequest> done(static_cast<WriteRequest*>(write->data));
    auto* handle = static_cast<Handle*>(write->handle->data);
    handle->queued -= done->bytes.size();
    if (handle->queued == 0 && handle->on_flushed && !handle->closing()) handle->on_flushed();
  };
  if (uv_write(&request->uv, handle_->stream(), &buffer, 1, written) == 0) {
    handle_->queued += request->bytes.size();
  } else {
    delete request;
  }
}

std::size_t Stream::queued() const {
  return handle_->queued;
}

void Stream::on_flushed(std::function<void()> callback) {
  handle_->on_flushed = std::move(callback);
}

}  // namespace palms::os
