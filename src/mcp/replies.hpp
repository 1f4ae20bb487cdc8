// Turns replies into bodies that every client shows whole. A body says what it left out and how to
// get it, and what it left out is not marked as told.
#pragma once

#include <cstddef>
#include <string_view>

#include "base/json.hpp"
#include "client/reply.hpp"

namespace palms::mcp {

class Call;

// Clients cut a result at anything from 12,000 characters up.
constexpr std::size_t reply_budget = 8000;

// The record of a reply about one run. Its contract bounds it, so it is never cut.
Json record_body(const client::Reply& reply);

// {"runs": […]} within `budget`. Output goes first, then the logs' details, then whole records,
// each time from the runs that matter least; `reply` loses those records. `how_to_get_more` becomes
// `next` when there are more.
Json runs_body(client::Reply& reply, task::Detail detail, std::size_t budget,
               std::string_view how_to_get_more);

// Adds the notices of `reply` to `body`, as many as fit. Those that were in `before`, the same
// reply before the pending ones were added, always stay. `reply` loses the others.
void put_notices(Json& body, client::Reply& reply, const client::Reply& before);

// What the caller's pending notices need of a body, up to `most`. Long output is not counted.
std::size_t room_for_pending_notices(Call& call, std::size_t most);

// Adds the notices that the call's reply has, and the caller's pending ones.
void add_pending_notices(Call& call, Json& body);

}  // namespace palms::mcp
