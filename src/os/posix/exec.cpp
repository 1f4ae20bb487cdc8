#include "os/posix/exec.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <optional>

#include "os/detach.hpp"
#include "os/posix/unix.hpp"

namespace palms::os {
namespace {

constexpr rlim_t plenty_of_files = 10240;  // macOS refuses more

std::optional<mode_t> callers_umask;
std::optional<rlimit> inherited_file_limit;  // set once it has been raised

}  // namespace

BlockedSignals::BlockedSignals() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before_);
}

BlockedSignals::~BlockedSignals() {
  pthread_sigmask(SIG_SETMASK, &before_, nullptr);
}

std::vector<char*> c_array(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (const auto& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

void reset_signals() {
  struct sigaction plain{};
  plain.sa_handler = SIG_DFL;
  for (int number = 1; number < NSIG; ++number) sigaction(number, &plain, nullptr);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

void relax_umask() {
  callers_umask = umask(077);
  umask(*callers_umask & 077);
}

void restore_umask() {
  if (callers_umask) umask(*callers_umask);
}

std::size_t raise_open_file_limit() {
  rlimit inherited{};
  getrlimit(RLIMIT_NOFILE, &inherited);
  const rlimit raised{std::min(inherited.rlim_max, plenty_of_files), inherited.rlim_max};
  if (raised.rlim_cur <= inherited.rlim_cur || setrlimit(RLIMIT_NOFILE, &raised) != 0) {
    return inherited.rlim_cur;
  }
  inherited_file_limit = inherited;
  return raised.rlim_cur;
}

void restore_file_limit() {
  if (inherited_file_limit) setrlimit(RLIMIT_NOFILE, &*inherited_file_limit);
}

bool arrange_descriptors(std::span<int> sources) {
  const auto count = static_cast<int>(sources.size());
  // A source may stand where another one is to go, so those move out of the way first.
  for (int& source : sources) {
    if (source < 0 || source >= count) continue;
    source = fcntl(source, F_DUPFD, count);
    if (source < 0) return false;
  }
  for (int target = 0; target < count; ++target) {
    const int source = sources[static_cast<std::size_t>(target)];
    if (source < 0) {
      close(target);
    } else if (dup2(source, target) < 0) {
      return false;
    }
  }
  close_descriptors_from(count);
  return true;
}

}  // namespace palms::os
