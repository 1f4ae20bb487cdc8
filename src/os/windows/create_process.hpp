// The one place that starts processes. For use inside os/, on Windows.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "os/process_tree.hpp"
#include "os/windows/win32.hpp"

namespace palms::os {

struct Creation {
  std::string file;
  std::string line;
  std::string folder;
  const Environment* environment = nullptr;  // null: this process's
  DWORD flags = 0;
  // The child's descriptors from 0 on, and all that it inherits. A standard stream that is null or
  // closed becomes NUL; any other stays closed.
  std::vector<const File*> files;
  void* pseudo_console = nullptr;  // in place of `files`
};

struct Created {
  KernelHandle process;
  KernelHandle thread;
};

// The failure is GetLastError's.
tl::expected<Created, DWORD> create_process(const Creation& creation);

// Finds the program and writes its command line. Errc::NotFound means that it is missing.
Result<Created> start_command(const Program& program, DWORD flags);

// This program again, with no console. It leaves this process's job where the job allows that.
Result<Created> start_self(const std::vector<std::string>& arguments,
                           const std::vector<const File*>& passed = {},
                           const Environment* environment = nullptr);

DWORD exit_code_of(const KernelHandle& process);

// Parts that this program plays for os/ itself. Each gives an exit code when `arguments` name it.
std::optional<int> play_go_between(std::span<const std::string> arguments);
std::optional<int> play_messenger(std::span<const std::string> arguments);

}  // namespace palms::os
