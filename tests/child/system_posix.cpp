#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <system_error>

#include "system.hpp"

namespace palms::child {
namespace {

volatile std::sig_atomic_t code_on_stop = 0;

int checked(int result, const std::string& what) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), what);
  return result;
}

// Called in a fresh child; returns in its orphaned grandchild.
void detach() {
  checked(setsid(), "setsid");
  if (checked(fork(), "fork") != 0) _exit(0);
  const int null = checked(open("/dev/null", O_RDWR | O_CLOEXEC), "/dev/null");
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(null, stream);
}

}  // namespace

std::vector<std::string> start(int argc, char** argv) {
  const rlimit none{};
  checked(setrlimit(RLIMIT_CORE, &none), "setrlimit");
  return {argv, argv + argc};
}

std::optional<std::string> variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  if (value == nullptr) return std::nullopt;
  return value;
}

std::string own_pid() {
  return std::to_string(getpid());
}

void pass_gate(const std::string& path) {
  const int gate = checked(open(path.c_str(), O_RDONLY | O_CLOEXEC), path);
  checked(flock(gate, LOCK_SH), path);
  close(gate);
}

void ignore_stop() {
  std::signal(SIGTERM, SIG_IGN);
}

void exit_on_stop(int code) {
  code_on_stop = code;
  std::signal(SIGTERM, [](int) { _exit(code_on_stop); });
}

void crash() {
  std::raise(SIGSEGV);
  std::abort();
}

void spawn(std::vector<std::string> argv, Kinship kinship) {
  std::vector<char*> pointers;
  pointers.reserve(argv.size() + 1);
  for (auto& argument : argv) pointers.push_back(argument.data());
  pointers.push_back(nullptr);

  const pid_t pid = checked(fork(), "fork");
  if (pid == 0) {
    if (kinship == Kinship::Detached) detach();
    checked(execvp(pointers[0], pointers.data()), argv[0]);
  }
  if (kinship == Kinship::Detached) waitpid(pid, nullptr, 0);
}

}  // namespace palms::child
