// A named pipe that only this user may open, and only on this machine. Its name is random, so that
// nobody can take it first, and a file in the folder holds it.
#include "os/endpoint.hpp"

#include <optional>
#include <utility>

#include "os/error.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/random.hpp"
#include "os/system.hpp"
#include "os/windows/win32.hpp"

namespace palms::os {
namespace {

constexpr std::string_view address_file = "socket";
constexpr std::size_t address_length = 26;
constexpr DWORD endpoint_buffer_bytes = 64 << 10;
constexpr Millis instance_retry{100};
constexpr Millis longest_busy_wait{1000};

std::wstring pipe_name(std::string_view address) {
  return LR"(\\.\pipe\palms-)" + to_wide(address);
}

std::wstring name_of_pipe(const File& pipe) {
  struct {
    FILE_NAME_INFO head;
    wchar_t room[MAX_PATH];
  } answer{};
  GetFileInformationByHandleEx(handle_of(pipe), FileNameInfo, &answer, sizeof answer);
  return std::wstring(LR"(\\.\pipe)")
      .append(answer.head.FileName, answer.head.FileNameLength / sizeof(wchar_t));
}

Result<File> make_instance(const std::wstring& name, DWORD flags) {
  KernelHandle pipe(
      CreateNamedPipeW(name.c_str(), PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | flags,
                       PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS, PIPE_UNLIMITED_INSTANCES,
                       endpoint_buffer_bytes, endpoint_buffer_bytes, 0, private_to_user()));
  if (!pipe) return last_failure("make a named pipe");
  return file_from(std::move(pipe));
}

// The pipe's access list has kept strangers out already, so a peer that is gone by now passes.
bool peer_is_stranger(const File& pipe) {
  ULONG pid = 0;
  return GetNamedPipeClientProcessId(handle_of(pipe), &pid) && runs_as_other_user(pid);
}

}  // namespace

Result<File> bind_endpoint(const std::string& folder) {
  const auto address = random_name(address_length);
  auto pipe = make_instance(pipe_name(address), FILE_FLAG_FIRST_PIPE_INSTANCE);
  if (pipe) PALMS_TRY(publish_file(join(folder, address_file), address));
  return pipe;
}

void remove_endpoint(const std::string& folder) {
  (void)remove_file(join(folder, address_file));
}

Result<File> connect_socket(const std::string& /*folder*/, std::string_view /*name*/) {
  return fail(Errc::Unsupported, "PALMS uses no Unix socket on Windows");
}

Result<File> connect_endpoint(const std::string& folder) {
  const auto address = read_file(join(folder, address_file), address_length);
  if (!address) return fail(address.error());
  const auto name = pipe_name(*address);
  const auto deadline = awake_now() + longest_busy_wait;
  while (true) {
    // The other side may learn who this is, but cannot act in this user's name.
    KernelHandle pipe(CreateFileW(
        name.c_str(), GENERIC_READ | GENERIC_WRITE, 0, nullptr, OPEN_EXISTING,
        FILE_FLAG_OVERLAPPED | SECURITY_SQOS_PRESENT | SECURITY_IDENTIFICATION, nullptr));
    if (pipe && is_owned_by_user(pipe.get())) return file_from(std::move(pipe));
    if (pipe) return fail(Errc::Denied, "the pipe of " + folder + " belongs to another user");
    const auto error = static_cast<int>(GetLastError());
    const auto left = deadline - awake_now();
    if (error != ERROR_PIPE_BUSY || left <= Millis(0))
      return system_failure(error, "connect to the pipe of", folder);
    WaitNamedPipeW(name.c_str(), static_cast<DWORD>(left.count()));
  }
}

struct Listener::Parts {
  Loop& loop;
  File pipe;  // the instance that the next peer gets
  std::function<void(File)> on_connection;
  std::wstring name = name_of_pipe(pipe);
  KernelHandle connected = make_event();
  OVERLAPPED request{};
  bool pending = false;
  Timer retry{loop};
  std::optional<HandleWatch> watch;

  ~Parts() {
    if (!pending) return;
    CancelIoEx(handle_of(pipe), &request);
    WaitForSingleObject(connected.get(), INFINITE);  // until then the system may write `request`
  }

  // Any other answer than "pending" means that a peer came first, and may have left again.
  void listen() {
    ResetEvent(connected.get());
    request = {.hEvent = connected.get()};
    pending = !ConnectNamedPipe(handle_of(pipe), &request) && GetLastError() == ERROR_IO_PENDING;
    if (!pending) SetEvent(connected.get());
    watch.emplace(loop, connected.get(), [this] { accept(); });
  }

  void accept() {
    pending = false;
    auto next = make_instance(name, 0);
    if (!next) return retry.start(instance_retry, [this] { accept(); });
    auto peer = std::exchange(pipe, std::move(*next));
    listen();
    if (!peer_is_stranger(peer)) on_connection(std::move(peer));
  }
};

Listener::Listener(Loop& loop, const std::string& /*folder*/, File bound,
                   std::function<void(File)> on_connection)
    : parts_(new Parts{loop, std::move(bound), std::move(on_connection)}) {
  parts_->listen();
}

Listener::~Listener() = default;

}  // namespace palms::os
