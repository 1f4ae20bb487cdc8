// What hooks have recorded of agent clients: each one's conversation, and the calls that it is
// about to make. `process` is the client's. Both tables are bounded, and the oldest entries go
// first.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "store/index/sqlite.hpp"

namespace palms::store {

// Empty when there is none.
std::string conversation_of(Sqlite& database, std::string_view process);
void save_conversation(Sqlite& database, std::string_view process, std::string_view caller,
                       WallTime now);

struct CallRow {
  std::string process;
  std::string caller;
  std::string id;
  std::string digest;
  std::string folder;  // empty for a shell call
  std::int64_t row = 0;
};

// Replaces the same call, since a hook may run twice.
void add_call(Sqlite& database, const CallRow& call);
std::vector<CallRow> shell_calls_of(Sqlite& database, std::string_view process);
// Those with that id come first, then those with that digest. Newest first within each.
std::vector<CallRow> tool_calls_like(Sqlite& database, std::string_view id,
                                     std::string_view digest);

void remove_call(Sqlite& database, std::int64_t row);
void remove_shell_call(Sqlite& database, std::string_view caller, std::string_view digest);
void remove_calls_of(Sqlite& database, std::string_view caller);

}  // namespace palms::store
