#include "os/system.hpp"

#include <fcntl.h>
#include <io.h>

#include <cstdlib>

#include "os/path.hpp"
#include "os/places.hpp"
#include "os/process.hpp"
#include "os/windows/create_process.hpp"
#include "os/windows/win32.hpp"

namespace palms::os {
namespace {

// Otherwise the next file to be opened would become a standard stream. The runtime gives -2 for a
// stream that the process was started without.
void open_standard_streams() {
  for (int descriptor = 0; descriptor <= 2; ++descriptor) {
    if (_get_osfhandle(descriptor) > 0) continue;
    const int nothing = _open("NUL", _O_RDWR | _O_BINARY);
    if (nothing < 0 || nothing == descriptor) continue;
    _dup2(nothing, descriptor);
    _close(nothing);
  }
}

// Files are written as bytes, so a console must be told that they are UTF-8 with escape codes. It
// belongs to the caller's shell, and gets its code pages back.
void prepare_console() {
  bool in_use = false;
  for (const DWORD stream : {STD_OUTPUT_HANDLE, STD_ERROR_HANDLE}) {
    DWORD mode = 0;
    if (!GetConsoleMode(GetStdHandle(stream), &mode)) continue;
    SetConsoleMode(GetStdHandle(stream),
                   mode | ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    in_use = true;
  }
  if (!in_use) return;
  static const UINT input_page = GetConsoleCP();
  static const UINT output_page = GetConsoleOutputCP();
  SetConsoleCP(CP_UTF8);
  SetConsoleOutputCP(CP_UTF8);
  std::atexit([] {
    SetConsoleCP(input_page);
    SetConsoleOutputCP(output_page);
  });
}

std::string palms_folder_in(const std::string& base) {
  return base.empty() ? base : join(base, "palms");
}

}  // namespace

bool VariableOrder::operator()(const std::string& one, const std::string& other) const {
  return CompareStringOrdinal(to_wide(one).c_str(), -1, to_wide(other).c_str(), -1, TRUE) ==
         CSTR_LESS_THAN;
}

// The runtime's own arguments are in the ANSI code page, which loses letters.
std::vector<std::string> start_program(int /*argc*/, char** /*argv*/) {
  // A dialog would wait for a person for ever. Children inherit this.
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
  open_standard_streams();
  auto arguments = arguments_of(GetCurrentProcessId());
  for (const auto play : {play_go_between, play_messenger}) {
    if (const auto code = play(arguments)) std::exit(*code);
  }
  prepare_console();
  return arguments;
}

std::vector<std::string> signals_ignored_at_start() {
  return {};
}

Millis awake_now() {
  ULONGLONG ticks = 0;  // of 100 ns
  QueryUnbiasedInterruptTime(&ticks);
  return Millis(ticks / 10000);
}

std::string home_folder() {
  return from_native(variable("USERPROFILE"));
}

// The local one, since a roaming profile is shared by several hosts.
std::string default_state_folder() {
  const auto base = palms_folder_in(user_data_folder());
  return base.empty() ? base : join(base, "state");
}

std::string default_config_folder() {
  return palms_folder_in(application_settings_folder());
}

std::vector<std::string> temporary_places() {
  return {from_native(
      text_from([](wchar_t* buffer, DWORD room) { return GetTempPathW(room, buffer); }))};
}

}  // namespace palms::os
