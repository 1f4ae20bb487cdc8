#include "os/path_case.hpp"
#include "os/windows/win32.hpp"

namespace palms::os {

std::string comparable(std::string_view path) {
  auto wide = to_wide(path);
  CharLowerBuffW(wide.data(), static_cast<DWORD>(wide.size()));
  return from_wide(wide);
}

}  // namespace palms::os
