// What the POSIX code needs from each kind of Unix. For use inside os/.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "os/file.hpp"
#include "os/loop.hpp"

namespace palms::os {

// Each descriptor is close-on-exec and non-blocking.
File make_unix_socket();
File accept_unix_socket(const File& listening);
std::optional<uid_t> peer_user(const File& socket);

// Calls `use` with a path for `folder`/`name` that fits a socket address, and returns its result.
int with_short_path(const std::string& folder, std::string_view name,
                    const std::function<int(const std::string&)>& use);

// A path that starts this very program, also after it was replaced on disk where that is possible.
std::string own_executable();

// Async-signal-safe.
void close_descriptors_from(int first);

// Whether unread output is lost when the last descriptor for the command's side is closed.
bool closing_a_terminal_drops_output();

// Stays the same when a laptop's host name changes with its network.
std::string machine_name();

int signal_number(std::string_view name);  // 0 when unknown
// Whether a SignalWatch has a signal that its loop has not delivered yet.
bool watched_signal_is_pending();

// Calls back while a descriptor, which it does not own, is readable.
class ReadWatch {
 public:
  ReadWatch(Loop& loop, int descriptor, std::function<void()> on_readable);
  ReadWatch(const ReadWatch&) = delete;
  ReadWatch& operator=(const ReadWatch&) = delete;
  ~ReadWatch();

 private:
  struct Handle;
  Handle* handle_;  // freed by the loop once closed
};

}  // namespace palms::os
