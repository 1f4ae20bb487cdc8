// A caller's dealings with a run's stage. For any other run, each call here costs one stat.
#pragma once

#include <string>
#include <vector>

#include "client/guard/resolve.hpp"
#include "client/query/lookup.hpp"
#include "task/record.hpp"

namespace palms::client {

// Adds the writes that wait, those of them that conflict now, and the call to make.
void add_staged(Session& session, const Run& run, task::Record& record);

// Whether `action` is one for resolve_stage.
bool concerns_stage(const Run& run, ResolveAction action);

// merge, keep-edit and keep-task touch only the paths in conflict.
Result<> resolve_stage(Session& session, const Run& run, ResolveAction action,
                       const std::vector<std::string>& paths, Resolution& resolution);

}  // namespace palms::client
