#include "os/posix/spawn.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <memory>

#include "base/text.hpp"
#include "os/error.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/posix/exec.hpp"
#include "os/posix/pty_parts.hpp"
#include "os/posix/unix.hpp"
#include "os/signals.hpp"
#include "os/stream.hpp"

namespace palms::os {
namespace {

constexpr std::string_view fallback_path = "/usr/local/bin:/usr/bin:/bin";

// What the child sends back when it cannot become the program.
struct SpawnFault {
  enum class Step { Prepare, EnterFolder, Execute };
  Step step;
  int error;
};

// In place of execvp, which takes its PATH from this process and not from the program's
// environment. All is prepared before the fork.
class Execution {
 public:
  explicit Execution(const Program& program) : argv_(c_array(program.arguments)) {
    for (const auto& [name, value] : program.environment)
      settings_.push_back(fmt::format("{}={}", name, value));
    envp_ = c_array(settings_);
    argv_.insert(argv_.begin(), shell_.data());
    const auto& name = program.arguments.front();
    searches_ = name.find('/') == std::string::npos;
    const auto places = searches_ ? search_path_in(program.environment) : "";
    for (const auto place : split(places, ':'))
      files_.push_back(place.empty() ? name : fmt::format("{}/{}", place, name));
  }

  // Makes only system calls. Returns the errno of a failure.
  int run() {
    int error = ENOENT;
    for (auto& file : files_) {
      execve(file.c_str(), &argv_[1], envp_.data());
      if (errno == ENOEXEC) {  // a script that names no interpreter
        argv_[1] = file.data();
        execve(argv_[0], argv_.data(), envp_.data());
        return ENOEXEC;
      }
      const int cause = errno;
      if (!searches_) return cause;
      // A folder on PATH that cannot be searched gives errors too.
      if (cause == ENOENT || access(file.c_str(), F_OK) != 0) continue;
      if (cause != EACCES) return cause;
      error = cause;
    }
    return error;
  }

 private:
  std::string shell_ = "/bin/sh";
  std::vector<char*> argv_;  // the shell, then the program's own
  std::vector<std::string> settings_;
  std::vector<char*> envp_;
  std::vector<std::string> files_;
  bool searches_ = false;
};

// `sources` are the three standard streams, the extra one, the gate and the pipe for a fault.
[[noreturn]] void become(const Program& program, Execution& execution, std::array<int, 6> sources) {
  constexpr int gate = 4;
  constexpr int faults = 5;
  SpawnFault fault{SpawnFault::Step::Prepare, 0};
  int report = sources[faults];
  if (setsid() >= 0 && arrange_descriptors(sources)) {
    report = faults;
    fcntl(faults, F_SETFD, FD_CLOEXEC);
    if (program.terminal != nullptr) ioctl(0, TIOCSCTTY, 0);
    reset_signals();
    restore_umask();
    restore_file_limit();
    for (const auto& name : program.ignored_signals) ignore_signal(name);
    char go = 0;
    if (read(gate, &go, 1) != 1) _exit(127);  // the parent died, and nobody knows of this child
    close(gate);
    fault.step = SpawnFault::Step::EnterFolder;
    if (chdir(program.folder.c_str()) == 0) {
      fault.step = SpawnFault::Step::Execute;
      errno = execution.run();
    }
  }
  fault.error = errno;
  _exit(write(report, &fault, sizeof fault) < 0 ? 126 : 127);
}

tl::unexpected<Error> explain(const Program& program, SpawnFault fault) {
  const auto& name = program.arguments.front();
  const auto shown = one_line(name, 200);
  const std::string_view cause = std::strerror(fault.error);
  if (fault.step == SpawnFault::Step::EnterFolder) {
    return fail(Errc::BadInput,
                fmt::format("the folder {} (cwd) {}", one_line(program.folder, 300),
                            fault.error == ENOENT ? "does not exist"
                                                  : fmt::format("cannot be entered: {}", cause)));
  }
  if (fault.step == SpawnFault::Step::Prepare) return system_failure(fault.error, "prepare", shown);
  const bool is_path = name.find('/') != std::string::npos;
  const auto file = is_path ? join(program.folder, name)
                            : find_program(name, search_path_in(program.environment));
  const auto info = info_of(file);
  if (fault.error == ENOENT && info) {
    return fail(Errc::Denied, fmt::format("the interpreter that {} names was not found; check its "
                                          "first line, also for a CRLF line end",
                                          shown));
  }
  if (fault.error == ENOENT || fault.error == ENOTDIR) {
    const bool spaced = name.find(' ') != std::string::npos;
    return fail(Errc::NotFound,
                fmt::format("the program {} was not found{}{}", shown, is_path ? "" : " on PATH",
                            spaced ? "; give each argument as its own item, or use script" : ""));
  }
  if (fault.error == EACCES) {
    const bool folder = info && info->kind == FileInfo::Kind::Folder;
    return fail(Errc::Denied,
                fmt::format("{} is {}", shown,
                            folder ? "a folder, not a program"
                                   : "not executable (permission denied); chmod +x may mend that"));
  }
  return fail(Errc::Denied, fmt::format("{} cannot be run: {}", shown, cause));
}

}  // namespace

std::string search_path_in(const Environment& environment) {
  const auto path = environment.find("PATH");
  return path == environment.end() ? std::string(fallback_path) : path->second;
}

Result<pid_t> spawn(const Program& program, const std::function<void(pid_t)>& on_forked) {
  Execution execution(program);
  const auto nothing = File::open("/dev/null", File::Mode::Update);
  auto gate = Pipe::make(Pipe::Use::Neither);
  auto faults = Pipe::make(Pipe::Use::Neither);
  if (!nothing) return fail(nothing.error());
  if (!gate) return fail(gate.error());
  if (!faults) return fail(faults.error());
  const auto or_nothing = [&](const File* file) {
    if (program.terminal != nullptr) file = &program.terminal->parts().command_side;
    return (file != nullptr ? *file : *nothing).descriptor();
  };

  const std::array sources{
      or_nothing(program.input),   or_nothing(program.output),
      or_nothing(program.errors),  program.extra != nullptr ? program.extra->descriptor() : -1,
      gate->read_end.descriptor(), faults->write_end.descriptor()};
  const BlockedSignals blocked;
  const pid_t child = fork();
  if (child == 0) become(program, execution, sources);
  if (child < 0) return system_failure(errno, "start a process");
  faults->write_end.close();
  on_forked(child);

  SpawnFault fault{};
  if (write(gate->write_end.descriptor(), "g", 1) != 1) gate->write_end.close();
  if (read(faults->read_end.descriptor(), &fault, sizeof fault) != sizeof fault) return child;
  waitpid(child, nullptr, 0);
  return explain(program, fault);
}

}  // namespace palms::os
