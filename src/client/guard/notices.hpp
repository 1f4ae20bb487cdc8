// Tells a conflict once to each caller of its runs and to each agent whose edit was lost, whether
// the run is live or has long been reported. For use inside client/.
#pragma once

#include <span>

#include "client/query/lookup.hpp"
#include "client/wait/notices.hpp"

namespace palms::client {

// One notice for each run with untold conflicts; given `only`, just for those runs.
void add_conflict_notices(Session& session, Reply& reply, const NoticeOptions& options,
                          std::span<const Run> only = {});

// Marks what the reply's receipts cover as told, and lets go of the rest.
void acknowledge_conflicts(Session& session, const Reply& reply);

}  // namespace palms::client
