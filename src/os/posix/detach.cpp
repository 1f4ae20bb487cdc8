#include "os/detach.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>

#include "os/error.hpp"
#include "os/posix/exec.hpp"
#include "os/posix/unix.hpp"

extern char** environ;

namespace palms::os {
namespace {

constexpr int first_passed = 3;

[[noreturn]] void become_program(const char* program, char* const* argv, char* const* envp,
                                 std::span<int> sources) {
  reset_signals();
  restore_umask();
  if (setsid() >= 0 && arrange_descriptors(sources) && chdir("/") == 0) {
    restore_file_limit();
    execve(program, argv, envp);
  }
  _exit(127);
}

// The child in between exits at once, so that the program is no descendant of its starter.
[[noreturn, gnu::noinline]] void start_and_exit(const char* program, char* const* argv,
                                                char* const* envp, std::span<int> sources) {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"  // on macOS it is a fork
  const pid_t detached = vfork();  // NOLINT(bugprone-unsafe-functions): it only executes
#pragma GCC diagnostic pop
  if (detached == 0) become_program(program, argv, envp, sources);
  _exit(detached < 0 ? errno : 0);
}

}  // namespace

Result<> start_detached(const std::vector<std::string>& arguments,
                        const std::vector<const File*>& passed, const Environment* environment) {
  const auto nothing = File::open("/dev/null", File::Mode::Update);
  if (!nothing) return fail(nothing.error());
  std::vector<int> sources(first_passed, nothing->descriptor());
  for (const auto* file : passed) sources.push_back(file->descriptor());
  const auto program = own_executable();
  const auto argv = c_array(arguments);
  std::vector<std::string> settings;
  if (environment != nullptr) {
    for (const auto& [name, value] : *environment)
      settings.emplace_back(name).append("=").append(value);
  }
  const auto envp = c_array(settings);

  const BlockedSignals blocked;
  char* const* passed_on = environment != nullptr ? envp.data() : environ;
  const pid_t between = fork();
  if (between == 0) start_and_exit(program.c_str(), argv.data(), passed_on, sources);
  if (between < 0) return system_failure(errno, "start", arguments.front());
  int status = 0;
  waitpid(between, &status, 0);
  if (WIFEXITED(status) && WEXITSTATUS(status) != 0) {
    return system_failure(WEXITSTATUS(status), "start", arguments.front());
  }
  return {};
}

File take_passed(std::size_t index) {
  const int descriptor = first_passed + static_cast<int>(index);
  return fcntl(descriptor, F_SETFD, FD_CLOEXEC) == 0 ? File(descriptor) : File();
}

}  // namespace palms::os
