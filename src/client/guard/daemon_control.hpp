// Starts, stops and inspects the daemon on request.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "client/session.hpp"

namespace palms::client {

struct DaemonStatus {
  struct Workspace {
    std::string path;
    bool ready = false;  // its baseline has been taken
    std::uint64_t files = 0;
    std::uint64_t folders = 0;
    std::uint64_t runs = 0;
  };

  std::int64_t pid = 0;
  std::string started;
  std::vector<Workspace> workspaces;
};

// Nothing when there is no daemon. One that does not answer is an error.
Result<std::optional<DaemonStatus>> daemon_status(Session& session);
// Returns once one answers, be it new or not.
Result<std::optional<DaemonStatus>> start_daemon(Session& session);
// Returns once it is gone, and says whether there was one. Runs go on.
Result<bool> stop_daemon(Session& session);

}  // namespace palms::client
