// A local address that belongs to a folder, for processes of this user alone. The folder's path
// may have any length.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/result.hpp"
#include "os/file.hpp"
#include "os/loop.hpp"

namespace palms::os {

// From here on a connection succeeds, and waits for whoever gets the result to listen.
Result<File> bind_endpoint(const std::string& folder);
// Frees the address, so that it can be bound again.
void remove_endpoint(const std::string& folder);

Result<File> connect_endpoint(const std::string& folder);
// To the Unix socket `name` of another program of this user.
Result<File> connect_socket(const std::string& folder, std::string_view name);

class Listener {
 public:
  // Connections of other users are closed unseen.
  Listener(Loop& loop, const std::string& folder, File bound,
           std::function<void(File)> on_connection);
  ~Listener();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace palms::os
