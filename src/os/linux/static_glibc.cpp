// Stands in for the two functions that would make a static glibc load shared libraries at run
// time, which is safe only on the very glibc that it was linked with. SQLite refers to dlopen for
// extensions, and libuv to getpwuid_r. Only the static link uses these, through --wrap.
#include <pwd.h>

#include <cerrno>
#include <cstddef>
#include <cstdio>

namespace palms::os {

void* refuse_library(const char* path, int flags) __asm__("__wrap_dlopen");
int find_local_user(uid_t user, passwd* entry, char* buffer, std::size_t size,
                    passwd** found) __asm__("__wrap_getpwuid_r");

void* refuse_library(const char* /*path*/, int /*flags*/) {
  return nullptr;
}

// Reads /etc/passwd alone, so a user who is only in a directory service is not found.
int find_local_user(uid_t user, passwd* entry, char* buffer, std::size_t size, passwd** found) {
  *found = nullptr;
  std::FILE* file = std::fopen("/etc/passwd", "re");
  if (file == nullptr) return errno;
  int error = 0;
  do {
    error = ::fgetpwent_r(file, entry, buffer, size, found);
  } while (error == 0 && entry->pw_uid != user);
  std::fclose(file);
  return error == ENOENT ? 0 : error;
}

}  // namespace palms::os
