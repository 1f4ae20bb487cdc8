// What the Windows code shares: handles, wide text and the user's identity. For use inside os/.
#pragma once

#include <uv.h>  // windows.h, after the sockets header that must come first

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "base/result.hpp"
#include "os/file.hpp"
#include "os/loop.hpp"

namespace palms::os {

class KernelHandle {
 public:
  KernelHandle() = default;
  explicit KernelHandle(HANDLE raw) : raw_(raw == INVALID_HANDLE_VALUE ? nullptr : raw) {}

  explicit operator bool() const { return raw_ != nullptr; }
  HANDLE get() const { return raw_.get(); }
  HANDLE release() { return raw_.release(); }
  void close() { raw_.reset(); }
  bool signalled() const { return WaitForSingleObject(get(), 0) == WAIT_OBJECT_0; }

 private:
  struct Closer {
    void operator()(HANDLE raw) const { CloseHandle(raw); }
  };
  std::unique_ptr<void, Closer> raw_;
};

KernelHandle duplicate(HANDLE original, bool inheritable = false);
KernelHandle make_event();  // stays set until it is reset

HANDLE handle_of(const File& file);  // INVALID_HANDLE_VALUE when it is closed
Result<File> file_from(KernelHandle handle);

// The failure that GetLastError names.
tl::unexpected<Error> last_failure(std::string_view action, std::string_view subject = {});

std::wstring to_wide(std::string_view text);
std::string from_wide(std::wstring_view text);
std::wstring wide_path(const std::string& path);  // of any length
std::string full_path(const std::string& path);   // absolute, with no "." or ".."
std::string short_path(const std::string& path);  // in 8.3 names, where the volume has them
std::string system_folder();

// The text of a call that returns its length, or the room that it needs. Empty after a failure.
std::string text_from(const std::function<DWORD(wchar_t* buffer, DWORD room)>& call);

// A function that not every version of Windows has; null where it is missing.
template <typename Function>
Function* optional_function(const char* name) {
  const auto found = GetProcAddress(GetModuleHandleW(L"kernelbase.dll"), name);
  return reinterpret_cast<Function*>(reinterpret_cast<void (*)()>(found));
}

// Calls back on the loop, once, when a process or an event is signalled. The handle must outlive
// it.
class HandleWatch {
 public:
  HandleWatch(Loop& loop, HANDLE watched, std::function<void()> on_signalled);
  HandleWatch(const HandleWatch&) = delete;
  HandleWatch& operator=(const HandleWatch&) = delete;
  ~HandleWatch();

 private:
  Waker waker_;
  HANDLE wait_ = nullptr;
};

// Makes an object this user's, and closes it to all others.
SECURITY_ATTRIBUTES* private_to_user();
bool is_owned_by_user(HANDLE object);
// False also when the system does not tell.
bool runs_as_other_user(DWORD pid);

}  // namespace palms::os
