#include "os/lock.hpp"

#include <sys/file.h>

#include <cerrno>

#include "os/error.hpp"

namespace palms::os {
namespace {

Result<File> lock_file(const std::string& path, File::Mode mode, int operation) {
  auto file = File::open(path, mode);
  while (file && flock(file->descriptor(), operation) != 0) {
    if (errno == EWOULDBLOCK) return fail(Errc::Exists, path + " is locked");
    if (errno != EINTR) return system_failure(errno, "lock", path);
  }
  return file;
}

}  // namespace

Result<File> take_lock(const std::string& path) {
  return lock_file(path, File::Mode::Update, LOCK_EX);
}

Result<File> try_lock(const std::string& path) {
  return lock_file(path, File::Mode::Update, LOCK_EX | LOCK_NB);
}

Result<bool> is_locked(const std::string& path) {
  const auto probe = lock_file(path, File::Mode::Read, LOCK_SH | LOCK_NB);
  if (probe || probe.error().code == Errc::NotFound) return false;
  if (probe.error().code == Errc::Exists) return true;
  return fail(probe.error());
}

}  // namespace palms::os
