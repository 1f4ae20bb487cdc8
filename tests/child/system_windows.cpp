#include <fcntl.h>
#include <io.h>
#include <windows.h>
// This needs windows.h first.
#include <shellapi.h>

#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <system_error>

#include "system.hpp"

namespace palms::child {
namespace {

UINT code_on_stop = 0;

void check(bool done, const std::string& what) {
  if (!done)
    throw std::system_error(static_cast<int>(GetLastError()), std::system_category(), what);
}

// MinGW's paths are UTF-8 when they are narrow.
std::wstring wide(const std::string& text) {
  return std::filesystem::path(text).wstring();
}

// Wine runs this as a Linux process, and passes a Linux system call through.
long linux_pid() {
  long long result = 39;  // getpid
  asm volatile("syscall" : "+a"(result) : : "rcx", "r11", "memory");
  return static_cast<long>(result);
}

}  // namespace

std::vector<std::string> start(int /*argc*/, char** /*argv*/) {
  for (const int stream : {0, 1, 2}) _setmode(stream, _O_BINARY);
  int count = 0;
  wchar_t** words = CommandLineToArgvW(GetCommandLineW(), &count);
  std::vector<std::string> arguments;
  arguments.reserve(static_cast<std::size_t>(count));
  for (int place = 0; place < count; ++place)
    arguments.push_back(std::filesystem::path(words[place]).string());
  return arguments;
}

std::optional<std::string> variable(const std::string& name) {
  const wchar_t* value = _wgetenv(wide(name).c_str());
  if (value == nullptr) return std::nullopt;
  return std::filesystem::path(value).string();
}

std::string own_pid() {
  auto pid = std::to_string(GetCurrentProcessId());
  if (GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "wine_get_version") == nullptr) return pid;
  return std::to_string(linux_pid()) + " " + pid + " " + variable("PALMS_RUN_ID").value_or("-");
}

void pass_gate(const std::string& path) {
  HANDLE gate = CreateFileW(wide(path).c_str(), GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE,
                            nullptr, OPEN_EXISTING, 0, nullptr);
  OVERLAPPED first_byte{};
  check(gate != INVALID_HANDLE_VALUE && LockFileEx(gate, 0, 0, 1, 0, &first_byte), path);
  CloseHandle(gate);
}

void ignore_stop() {
  SetConsoleCtrlHandler([](DWORD) -> BOOL { return TRUE; }, TRUE);
}

void exit_on_stop(int code) {
  code_on_stop = static_cast<UINT>(code);
  SetConsoleCtrlHandler([](DWORD) -> BOOL { ExitProcess(code_on_stop); }, TRUE);
}

void crash() {
  RaiseException(EXCEPTION_ACCESS_VIOLATION, EXCEPTION_NONCONTINUABLE, 0, nullptr);
  std::abort();
}

void spawn(std::vector<std::string> argv, Kinship kinship) {
  std::wstring line;
  for (const auto& word : argv) {
    if (word.find('"') != std::string::npos || word.ends_with('\\'))
      throw std::runtime_error("cannot pass on " + word);
    line += L'"' + wide(word) + L"\" ";
  }
  const bool shares = kinship == Kinship::Child;
  STARTUPINFOW startup{.cb = sizeof startup, .dwFlags = STARTF_USESTDHANDLES};
  if (shares) {
    startup.hStdInput = GetStdHandle(STD_INPUT_HANDLE);
    startup.hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE);
    startup.hStdError = GetStdHandle(STD_ERROR_HANDLE);
  }
  PROCESS_INFORMATION made{};
  // As with Start-Process, a detached one gets a console of its own.
  check(CreateProcessW(nullptr, line.data(), nullptr, nullptr, shares,
                       shares ? 0 : CREATE_NO_WINDOW, nullptr, nullptr, &startup, &made) != 0,
        argv[0]);
}

}  // namespace palms::child
