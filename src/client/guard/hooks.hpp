// What an agent's hooks tell the journal. No failure here gets in the agent's way: it becomes a
// warning on the runs that it concerns.
#pragma once

#include <string>
#include <vector>

#include "client/session.hpp"

namespace palms::client {

// Before an edit that nothing has refused, and after it. A failed edit has written no `paths`.
void edit_begins(Session& session, const std::string& call_id,
                 const std::vector<std::string>& paths);
void edit_ends(Session& session, const std::string& call_id, const std::vector<std::string>& paths);

void shell_call_begins(Session& session, const std::string& call_id, const std::string& script);
void shell_call_ends(Session& session, const std::string& call_id);

// Between turns no call is under way, also where one was refused and so had no second hook.
void turn_changes(Session& session);

// This subagent has finished, and `heir` is to hear of its edits' conflicts.
void transfer_edits(Session& session, const std::string& heir);

}  // namespace palms::client
