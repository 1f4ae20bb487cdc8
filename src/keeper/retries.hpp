// Decides whether a failed attempt is followed by another, and remembers those that were.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "store/live_notices.hpp"
#include "task/contract.hpp"
#include "task/record.hpp"

namespace palms::keeper {

class Retries {
 public:
  explicit Retries(const task::Contract& contract) : contract_(contract) {}

  // The wait before the next attempt; empty when this one is the last. `attempt` is its record.
  std::optional<Millis> after(const task::Record& attempt);
  // Whether the failure that after() has just taken is the first of a series.
  bool begins_series() const { return in_series_ == 1; }

  // The contract of the next attempt, whose deadline is what the earlier ones have left.
  task::Contract next_contract(task::Contract contract) const;
  // The next attempt has started.
  void note_start() { between_ = false; }
  // Makes the record of the latest attempt that of the whole run.
  void complete(task::Record& record) const;
  bool any() const { return failures_ > 0; }

 private:
  const task::Contract& contract_;
  std::vector<task::AttemptResult> earlier_;  // the latest few
  std::uint64_t failures_ = 0;
  std::int64_t in_series_ = 0;
  Millis running_time_{};
  WallTime first_start_;
  WallTime last_end_;
  bool between_ = false;
};

// For a server that is started again: how its attempt ended, and the last lines of that.
store::LiveNotice restart_notice(const task::Record& attempt);

}  // namespace palms::keeper
