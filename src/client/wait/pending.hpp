// Works out what a caller has not been told, and reserves it for one reply. For use inside client/.
#pragma once

#include <vector>

#include "client/query/lookup.hpp"
#include "client/wait/notices.hpp"

namespace palms::client {

// What stood in the way of there being more to tell.
struct Outlook {
  std::vector<Run> live;
  bool withheld = false;  // another call is about to tell something
};

// Every kind of notice, of every run that the caller subscribed to.
Result<Outlook> add_pending(Session& session, Reply& reply, const NoticeOptions& options);

// The notices that these runs gave while they were live.
void add_live_notices(Session& session, Reply& reply, const std::vector<Run>& runs);

// Those that are still worth telling: once the end is told, only the lines of a match are.
std::vector<store::LiveNotice> untold_notices(const store::RunFolder& folder, std::int64_t told,
                                              bool told_end);

}  // namespace palms::client
