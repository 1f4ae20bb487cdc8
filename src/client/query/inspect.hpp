// Reads runs without waiting for them.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "client/reply.hpp"

namespace palms::client {

struct ListOptions {
  bool all = false;  // every workspace, and short runs of the shell prefix
  bool live_only = false;
  bool failed_only = false;  // with `live_only`, both kinds
  std::size_t limit = 50;
};

// Live runs, then ended ones, each newest first. The records carry no `output`, and tell no notice.
// `more` is 1 when the limit cut the list.
Result<Reply> list(Session& session, const ListOptions& options);

// The latest few that this caller has started and has not been told of. It marks nothing as told.
std::vector<task::Record> unread_failures(Session& session);

// One run, with its history.
Result<Reply> show(Session& session, const std::string& id);

}  // namespace palms::client
