#include "os/file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "os/error.hpp"
#include "os/fs_system.hpp"
#include "os/path.hpp"
#include "os/pipe_system.hpp"

namespace palms::os {
namespace {

constexpr std::int64_t current_position = -1;
constexpr std::size_t largest_transfer = std::size_t{1} << 30;

int open_flags(File::Mode mode) {
  switch (mode) {
    case File::Mode::Read: break;
    case File::Mode::Update: return UV_FS_O_RDWR | UV_FS_O_CREAT;
    case File::Mode::Overwrite: return UV_FS_O_RDWR | UV_FS_O_CREAT | UV_FS_O_TRUNC;
    case File::Mode::CreateNew: return UV_FS_O_RDWR | UV_FS_O_CREAT | UV_FS_O_EXCL;
    case File::Mode::Append: return UV_FS_O_WRONLY | UV_FS_O_CREAT | UV_FS_O_APPEND;
  }
  return UV_FS_O_RDONLY;
}

uv_buf_t buffer_of(const char* data, std::size_t size) {
  return uv_buf_init(const_cast<char*>(data),
                     static_cast<unsigned>(std::min(size, largest_transfer)));
}

Result<std::size_t> read_some(int descriptor, std::int64_t offset, std::span<char> into) {
  const auto buffer = buffer_of(into.data(), into.size());
  while (true) {
    FsRequest request;
    const int count = uv_fs_read(nullptr, &request, descriptor, &buffer, 1, offset, nullptr);
    if (count >= 0) return static_cast<std::size_t>(count);
    if (count == UV_EOF) return 0;
    if (count != UV_EINTR && count != UV_EAGAIN) return uv_failure(count, "read");
    await_readiness(descriptor, Readiness::ToRead);
  }
}

Result<> write_whole(int descriptor, std::int64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    FsRequest request;
    const auto buffer = buffer_of(bytes.data(), bytes.size());
    const int count = uv_fs_write(nullptr, &request, descriptor, &buffer, 1, offset, nullptr);
    if (count == UV_EAGAIN) {
      await_readiness(descriptor, Readiness::ToWrite);
      continue;
    }
    if (count <= 0) return uv_failure(count == 0 ? UV_EIO : count, "write");
    bytes.remove_prefix(static_cast<std::size_t>(count));
    if (offset != current_position) offset += count;
  }
  return {};
}

}  // namespace

Result<File> File::open(const std::string& path, Mode mode, int permissions) {
  FsRequest request;
  const int flags = open_flags(mode) | UV_FS_O_NOCTTY;
  const int opened =
      uv_fs_open(nullptr, &request, to_native(path).c_str(), flags, permissions, nullptr);
  if (opened < 0) return uv_failure(opened, "open", path);
  return File(opened);
}

File& File::operator=(File&& other) noexcept {
  const int taken = other.release();
  close();
  descriptor_ = taken;
  return *this;
}

void File::close() {
  if (descriptor_ < 0) return;
  FsRequest request;
  uv_fs_close(nullptr, &request, release(), nullptr);
}

Result<std::size_t> File::read(std::span<char> buffer) const {
  return read_some(descriptor_, current_position, buffer);
}

Result<std::size_t> File::read_at(std::uint64_t offset, std::span<char> buffer) const {
  return read_some(descriptor_, static_cast<std::int64_t>(offset), buffer);
}

Result<std::string> File::read_all(std::size_t max_bytes) const {
  std::string bytes;
  std::size_t used = 0;
  while (true) {
    if (used == bytes.size()) bytes.resize(std::max<std::size_t>(2048, used * 2));
    const auto count = read(std::span(bytes).subspan(used));
    if (!count) return fail(count.error());
    if (*count == 0) break;
    used += *count;
    if (used > max_bytes) {
      const bool whole_mib = max_bytes > 0 && max_bytes % (1U << 20) == 0;
      return fail(Errc::BadInput,
                  whole_mib ? fmt::format("it is over the limit of {} MiB", max_bytes >> 20)
                            : fmt::format("it is over the limit of {} bytes", max_bytes));
    }
  }
  bytes.resize(used);
  return bytes;
}

Result<> File::write(std::string_view bytes) const {
  return write_whole(descriptor_, current_position, bytes);
}

Result<> File::write_at(std::uint64_t offset, std::string_view bytes) const {
  return write_whole(descriptor_, static_cast<std::int64_t>(offset), bytes);
}

Result<std::uint64_t> File::size() const {
  FsRequest request;
  const int code = uv_fs_fstat(nullptr, &request, descriptor_, nullptr);
  if (code < 0) return uv_failure(code, "measure a file");
  return request.statbuf.st_size;
}

Result<> File::truncate(std::uint64_t size) const {
  FsRequest request;
  const int code =
      uv_fs_ftruncate(nullptr, &request, descriptor_, static_cast<std::int64_t>(size), nullptr);
  if (code < 0) return uv_failure(code, "resize a file");
  return {};
}

Result<> File::sync() const {
  FsRequest request;
  const int code = uv_fs_fsync(nullptr, &request, descriptor_, nullptr);
  if (code < 0) return uv_failure(code, "flush a file");
  return {};
}

}  // namespace palms::os
