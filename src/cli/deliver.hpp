// Prints a reply, and only when that has worked marks it as told.
#pragma once

#include <string>
#include <string_view>

#include "cli/arguments.hpp"
#include "client/reply.hpp"

namespace palms::cli {

Result<> deliver(client::Session& session, const client::Reply& reply, std::string_view text);

// One line for each run, which holds the reply's notices about that run.
std::string records_as_json(const client::Reply& reply, task::Detail detail);

// One line on stderr, for a caller that no hook tells. They stay unread.
void mention_unread_failures(client::Session& session);

// The runs of a call that waited, as JSON or for people. A person at a terminal is also told about
// their other runs; a script's output holds only what it asked for.
Result<> deliver_records(client::Session& session, const client::Reply& reply,
                         const Arguments& arguments);

}  // namespace palms::cli
