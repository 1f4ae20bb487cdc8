#include "os/takeover.hpp"

#include <cstdlib>

#include "os/signals.hpp"
#include "os/system.hpp"
#include "os/windows/create_process.hpp"

namespace palms::os {

// A process cannot become another here. It waits for that one, and lets it answer Ctrl-C.
Error replace_process(const std::vector<std::string>& arguments) {
  const auto created = start_command({arguments, environment(), current_folder().value_or("."),
                                      &standard_input(), &standard_output(), &standard_error()},
                                     0);
  if (!created) return created.error();
  for (const auto* name : {"SIGINT", "SIGTERM"}) ignore_signal(name);
  WaitForSingleObject(created->process.get(), INFINITE);
  std::exit(static_cast<int>(exit_code_of(created->process)));
}

void exit_at_once(int code) {
  std::_Exit(code);
}

// Pipes and consoles have no identity but their handle.
bool is_same_file(const File& one, const File& other) {
  if (handle_of(one) == handle_of(other)) return true;
  BY_HANDLE_FILE_INFORMATION first{};
  BY_HANDLE_FILE_INFORMATION second{};
  return is_regular_file(one) && GetFileInformationByHandle(handle_of(one), &first) &&
         GetFileInformationByHandle(handle_of(other), &second) &&
         first.dwVolumeSerialNumber == second.dwVolumeSerialNumber &&
         first.nFileIndexHigh == second.nFileIndexHigh &&
         first.nFileIndexLow == second.nFileIndexLow;
}

bool is_regular_file(const File& file) {
  return GetFileType(handle_of(file)) == FILE_TYPE_DISK;
}

// An inherited pipe does not tell whether it has room, so this waits for its reader regardless.
Relayed relay(const File& file, std::string_view& bytes, std::optional<Millis> /*timeout*/) {
  if (!file.write(bytes)) return is_regular_file(file) ? Relayed::Refused : Relayed::ReaderGone;
  bytes = {};
  return Relayed::All;
}

}  // namespace palms::os
