#include "os/error.hpp"

#include <fmt/format.h>
#include <uv.h>

#include <array>

namespace palms::os {
namespace {

Errc kind_of(int code) {
  switch (code) {
    case UV_ENOENT:
    case UV_ENOTDIR: return Errc::NotFound;
    case UV_EEXIST: return Errc::Exists;
    case UV_EACCES:
    case UV_EPERM:
    case UV_EROFS: return Errc::Denied;
    case UV_ENOSPC:
    case UV_EFBIG: return Errc::NoSpace;
    case UV_EPIPE: return Errc::BrokenPipe;
    default: return Errc::Internal;
  }
}

}  // namespace

tl::unexpected<Error> uv_failure(int code, std::string_view action, std::string_view subject) {
  std::array<char, 128> cause{};
  uv_strerror_r(code, cause.data(), cause.size());
  return fail(kind_of(code), fmt::format("cannot {}{}{}: {}", action, subject.empty() ? "" : " ",
                                         subject, cause.data()));
}

tl::unexpected<Error> system_failure(int code, std::string_view action, std::string_view subject) {
  return uv_failure(uv_translate_sys_error(code), action, subject);
}

}  // namespace palms::os
