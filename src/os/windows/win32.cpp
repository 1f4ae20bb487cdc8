#include "os/windows/win32.hpp"

#include <io.h>

#include <stdexcept>

#include "os/error.hpp"
#include "os/path.hpp"

namespace palms::os {

KernelHandle duplicate(HANDLE original, bool inheritable) {
  HANDLE copy = nullptr;
  DuplicateHandle(GetCurrentProcess(), original, GetCurrentProcess(), &copy, 0, inheritable,
                  DUPLICATE_SAME_ACCESS);
  return KernelHandle(copy);
}

KernelHandle make_event() {
  KernelHandle event(CreateEventW(nullptr, TRUE, FALSE, nullptr));
  if (!event) throw std::runtime_error(last_failure("make an event").value().message);
  return event;
}

HANDLE handle_of(const File& file) {
  return file ? uv_get_osfhandle(file.descriptor()) : INVALID_HANDLE_VALUE;
}

Result<File> file_from(KernelHandle handle) {
  File file(uv_open_osfhandle(handle.get()));
  if (!file) return uv_failure(UV_EMFILE, "open a file");
  handle.release();
  return file;
}

tl::unexpected<Error> last_failure(std::string_view action, std::string_view subject) {
  return system_failure(static_cast<int>(GetLastError()), action, subject);
}

std::wstring to_wide(std::string_view text) {
  std::wstring wide(text.size(), L'\0');
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), static_cast<int>(text.size()),
                                  wide.data(), static_cast<int>(wide.size())));
  return wide;
}

std::string from_wide(std::wstring_view text) {
  std::string narrow(text.size() * 3, '\0');
  narrow.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()),
                                    narrow.data(), static_cast<int>(narrow.size()), nullptr,
                                    nullptr));
  return narrow;
}

std::string text_from(const std::function<DWORD(wchar_t*, DWORD)>& call) {
  std::wstring buffer(MAX_PATH, L'\0');
  while (true) {
    const DWORD length = call(buffer.data(), static_cast<DWORD>(buffer.size()));
    if (length < buffer.size()) return from_wide({buffer.data(), length});
    buffer.resize(length + 1);
  }
}

std::wstring wide_path(const std::string& path) {
  return to_wide(to_native(path));
}

std::string full_path(const std::string& path) {
  const auto wide = to_wide(path);
  return from_native(text_from([&](wchar_t* buffer, DWORD room) {
    return GetFullPathNameW(wide.c_str(), room, buffer, nullptr);
  }));
}

std::string short_path(const std::string& path) {
  const auto wide = wide_path(path);
  const auto shortened = text_from(
      [&](wchar_t* buffer, DWORD room) { return GetShortPathNameW(wide.c_str(), buffer, room); });
  return from_native(shortened.empty() ? path : shortened);
}

std::string system_folder() {
  return from_native(
      text_from([](wchar_t* buffer, DWORD room) { return GetSystemDirectoryW(buffer, room); }));
}

HandleWatch::HandleWatch(Loop& loop, HANDLE watched, std::function<void()> on_signalled)
    : waker_(loop, std::move(on_signalled)) {
  const auto wake = [](void* waker, BOOLEAN) { static_cast<Waker*>(waker)->wake(); };
  if (!RegisterWaitForSingleObject(&wait_, watched, wake, &waker_, INFINITE,
                                   WT_EXECUTEONLYONCE | WT_EXECUTEINWAITTHREAD)) {
    throw std::runtime_error(last_failure("wait for an event").value().message);
  }
}

HandleWatch::~HandleWatch() {
  UnregisterWaitEx(wait_, INVALID_HANDLE_VALUE);  // waits for a wake that is under way
}

}  // namespace palms::os
