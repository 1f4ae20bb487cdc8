// The lock is a handle that may write and lets no other write. A range lock would not do: it
// belongs to the process that took it, and is not inherited with the handle.
#include "os/lock.hpp"

#include <algorithm>

#include "os/error.hpp"
#include "os/system.hpp"
#include "os/windows/win32.hpp"

namespace palms::os {
namespace {

Result<File> open_without_writers(const std::string& path, DWORD access, DWORD creation) {
  const auto name = wide_path(path);
  KernelHandle file(CreateFileW(name.c_str(), access, FILE_SHARE_READ | FILE_SHARE_DELETE, nullptr,
                                creation, FILE_ATTRIBUTE_NORMAL, nullptr));
  if (file) return file_from(std::move(file));
  if (GetLastError() == ERROR_SHARING_VIOLATION) return fail(Errc::Exists, path + " is locked");
  return last_failure("lock", path);
}

}  // namespace

// No event tells when such a handle is closed.
Result<File> take_lock(const std::string& path) {
  for (Millis pause{1};; pause = std::min(pause * 2, Millis(50))) {
    auto lock = try_lock(path);
    if (lock || lock.error().code != Errc::Exists) return lock;
    pause_for(pause);
  }
}

Result<File> try_lock(const std::string& path) {
  return open_without_writers(path, GENERIC_READ | GENERIC_WRITE, OPEN_ALWAYS);
}

Result<bool> is_locked(const std::string& path) {
  const auto probe = open_without_writers(path, GENERIC_READ, OPEN_EXISTING);
  if (probe || probe.error().code == Errc::NotFound) return false;
  if (probe.error().code == Errc::Exists) return true;
  return fail(probe.error());
}

}  // namespace palms::os
