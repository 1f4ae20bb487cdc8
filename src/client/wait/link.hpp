// Waiting on links to runs.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "client/query/lookup.hpp"
#include "protocol/link.hpp"

namespace palms::client {

using protocol::Link;
namespace request = protocol::request;
using Links = std::vector<std::unique_ptr<Link>>;

// Runs the loop until `done`, and says whether that came before the timeout.
bool run_until(os::Loop& loop, std::optional<Millis> timeout, const std::function<bool()>& done);

// Asks each live run's keeper for a fresh record, and waits a moment for the answers.
void refresh(os::Loop& loop, const std::vector<Link*>& links);

// The link's record, or failing that the folder's.
task::Record record_of(const Link& link);

}  // namespace palms::client
