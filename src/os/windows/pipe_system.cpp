#include "os/pipe_system.hpp"

#include <algorithm>
#include <cstdint>

#include "os/windows/win32.hpp"

namespace palms::os {

// A write that is still waiting counts too, and may be larger than the buffer.
std::size_t pipe_capacity(int descriptor) {
  DWORD waiting = 0;
  PeekNamedPipe(uv_get_osfhandle(descriptor), nullptr, 0, nullptr, &waiting, nullptr);
  return std::max<std::size_t>(waiting, std::size_t{64} << 10);
}

// A pipe keeps the size that it was made with.
void enlarge_pipe(int /*descriptor*/) {}

// A write to a pipe blocks here, in Node too, so no command needs its caller's file.
std::string path_of_descriptor(int /*descriptor*/) {
  return {};
}

std::optional<std::size_t> read_available(int descriptor, std::span<char> buffer) {
  HANDLE pipe = uv_get_osfhandle(descriptor);
  DWORD waiting = 0;
  if (!PeekNamedPipe(pipe, nullptr, 0, nullptr, &waiting, nullptr)) return 0;
  if (waiting == 0) return std::nullopt;
  const auto done = make_event();
  // With the event's low bit set, the loop's completion port does not hear of this read.
  OVERLAPPED request{
      .hEvent = reinterpret_cast<HANDLE>(reinterpret_cast<std::uintptr_t>(done.get()) | 1)};
  const auto wanted = static_cast<DWORD>(std::min<std::size_t>(waiting, buffer.size()));
  if (!ReadFile(pipe, buffer.data(), wanted, nullptr, &request) &&
      GetLastError() != ERROR_IO_PENDING)
    return 0;
  DWORD count = 0;
  return GetOverlappedResult(pipe, &request, &count, TRUE) ? count : 0;
}

// Nothing tells when a pipe in that mode is ready.
void await_readiness(int /*descriptor*/, Readiness /*readiness*/) {
  Sleep(10);
}

}  // namespace palms::os
