#include "store/index/subscriptions.hpp"

namespace palms::store {
namespace {

#define PALMS_SUBSCRIPTION_COLUMNS \
  "open, told_end, told_notices, read_lines, waiter, teller, matched_lines"

constexpr const char* select_subscription =
    "SELECT " PALMS_SUBSCRIPTION_COLUMNS " FROM subscriptions WHERE run = ? AND caller = ?";
constexpr const char* replace_subscription =
    "INSERT OR REPLACE INTO subscriptions VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?)";
constexpr const char* clear_token =
    "UPDATE subscriptions SET waiter = nullif(waiter, ?2), teller = nullif(teller, ?2) "
    "WHERE caller = ?1 AND open AND ?2 IN (waiter, teller)";

Subscription subscription_at(const Rows& rows, int first) {
  return {rows.number(first) != 0, rows.number(first + 1) != 0, rows.number(first + 2),
          rows.number(first + 3),  rows.text(first + 4),        rows.text(first + 5),
          rows.number(first + 6)};
}

}  // namespace

void subscribe(Sqlite& database, std::int64_t run, std::string_view caller,
               std::string_view waiter) {
  database.run(
      "INSERT INTO subscriptions(run, caller, open, waiter) VALUES(?1, ?2, 1, ?3) "
      "ON CONFLICT DO UPDATE SET open = open OR NOT told_end, waiter = ?3",
      run, caller, or_null(waiter));
}

Subscription subscription_of(Sqlite& database, std::int64_t run, std::string_view caller) {
  auto rows = database.query(select_subscription, run, caller);
  return rows.next() ? subscription_at(rows, 0) : Subscription();
}

void save_subscription(Sqlite& database, std::int64_t run, std::string_view caller,
                       const Subscription& subscription) {
  database.run(replace_subscription, run, caller, subscription.open, subscription.told_end,
               subscription.told_notices, subscription.read_lines, or_null(subscription.waiter),
               or_null(subscription.teller), subscription.matched_lines);
}

std::vector<OpenSubscription> open_subscriptions(Sqlite& database, std::string_view caller) {
  auto rows = database.query("SELECT " PALMS_RUN_COLUMNS ", " PALMS_SUBSCRIPTION_COLUMNS
                             " FROM subscriptions JOIN runs ON seq = run"
                             " WHERE subscriptions.caller = ? AND open ORDER BY run",
                             caller);
  std::vector<OpenSubscription> found;
  while (rows.next()) found.push_back({run_row(rows), subscription_at(rows, run_columns)});
  return found;
}

std::set<std::string> subscribers_of(Sqlite& database, std::int64_t run) {
  std::set<std::string> callers;
  auto rows =
      database.query("SELECT caller FROM subscriptions WHERE run = ? AND (open OR told_end)", run);
  while (rows.next()) callers.insert(rows.text(0));
  return callers;
}

void release_token(Sqlite& database, std::string_view caller, std::string_view token) {
  database.run(clear_token, caller, token);
}

void prepare_to_tell(Sqlite& database) {
  database.prepare({select_subscription, replace_subscription, clear_token});
}

}  // namespace palms::store
