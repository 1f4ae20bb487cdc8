#include "os/code_page.hpp"

#include "os/windows/win32.hpp"

namespace palms::os {

// Each command gets a new console, and that starts with the OEM code page.
CodePage console_code_page() {
  return [](std::string_view bytes) {
    std::wstring wide(bytes.size(), L'\0');
    const auto size = static_cast<int>(bytes.size());
    wide.resize(static_cast<std::size_t>(MultiByteToWideChar(
        CP_OEMCP, 0, bytes.data(), static_cast<int>(bytes.size()), wide.data(), size)));
    return from_wide(wide);
  };
}

}  // namespace palms::os
