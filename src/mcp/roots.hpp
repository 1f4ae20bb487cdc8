// Finds the folder that a client's calls mean. Some clients start their servers in the home folder,
// whatever project is open, and name the project as a root.
#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "mcp/revision.hpp"

namespace palms::mcp {

struct CallFolder {
  std::string path;
  std::string doubt;  // why no command may run there unless the call says so; else empty
};

// Any thread may call it.
class Roots {
 public:
  explicit Roots(Send send);

  // Asks a client that has roots for them, the first time, and waits a moment for its answer.
  CallFolder folder_for(const Peer& peer);
  // Takes that answer, and the notification that the roots have changed. It ignores other messages.
  void hear(const Json& message);

 private:
  std::vector<std::string> ask();

  Send send_;
  std::string first_folder_;  // the server's, which may be removed later
  std::mutex mutex_;
  std::condition_variable answered_;
  std::string open_request_;
  unsigned requests_ = 0;
  std::optional<std::vector<std::string>> roots_;
};

}  // namespace palms::mcp
