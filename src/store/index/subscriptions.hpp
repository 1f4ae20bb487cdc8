// What each caller has been told of each run.
//
// A subscription is open while something may still have to be told. `waiter` and `teller` are the
// tokens of sessions that are about to tell it; a token counts only while its process lives, so a
// crash can repeat a notice and never loses one.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "store/index/run_index.hpp"

namespace palms::store {

struct Subscription {
  bool open = false;
  bool told_end = false;
  std::int64_t told_notices = 0;
  std::int64_t read_lines = 0;
  std::string waiter;              // will tell the end
  std::string teller;              // is telling whatever is pending
  std::int64_t matched_lines = 0;  // up to here, waits for a pattern have told their matches
};

struct OpenSubscription {
  RunRow run;
  Subscription subscription;
};

// For a caller that starts or joins a run.
void subscribe(Sqlite& database, std::int64_t run, std::string_view caller,
               std::string_view waiter);

Subscription subscription_of(Sqlite& database, std::int64_t run, std::string_view caller);
void save_subscription(Sqlite& database, std::int64_t run, std::string_view caller,
                       const Subscription& subscription);

// Whoever started or joined the run.
std::set<std::string> subscribers_of(Sqlite& database, std::int64_t run);

// Oldest first.
std::vector<OpenSubscription> open_subscriptions(Sqlite& database, std::string_view caller);

// Takes a session's token off everything that it did not come to tell.
void release_token(Sqlite& database, std::string_view caller, std::string_view token);

void prepare_to_tell(Sqlite& database);

}  // namespace palms::store
