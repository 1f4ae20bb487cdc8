#include "os/terminal.hpp"

#include "os/windows/win32.hpp"

namespace palms::os {

std::optional<TerminalSize> terminal_size(const File& file) {
  DWORD mode = 0;
  if (!GetConsoleMode(handle_of(file), &mode)) return std::nullopt;
  // A console's input has no size, so its screen is asked.
  const KernelHandle screen(CreateFileW(L"CONOUT$", GENERIC_READ | GENERIC_WRITE,
                                        FILE_SHARE_READ | FILE_SHARE_WRITE, nullptr, OPEN_EXISTING,
                                        0, nullptr));
  CONSOLE_SCREEN_BUFFER_INFO info{};
  if (!GetConsoleScreenBufferInfo(screen.get(), &info)) return TerminalSize{};
  const auto& window = info.srWindow;
  return TerminalSize{.columns = static_cast<std::size_t>(window.Right - window.Left + 1),
                      .rows = static_cast<std::size_t>(window.Bottom - window.Top + 1)};
}

// A console has no foreground job.
bool in_background(const File& /*terminal*/) {
  return false;
}

}  // namespace palms::os
