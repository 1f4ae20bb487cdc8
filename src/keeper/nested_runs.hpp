// Passes a run's stop on to the runs that its command has started and waited for.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "protocol/link.hpp"
#include "task/record.hpp"

namespace palms::keeper {

class NestedRuns {
 public:
  NestedRuns(os::Loop& loop, store::Home home, std::string run_id)
      : loop_(loop),
        home_(std::move(home)),
        run_id_(std::move(run_id)),
        soon_(loop),
        limit_(loop) {}

  // It may be called again, for those that were started meanwhile.
  void stop(const task::Stop& stop);
  // Calls back once those have ended, perhaps at once, and at the limit at the latest.
  void when_ended(Millis limit, std::function<void()> on_ended);
  bool has_ended(const std::string& run_id) const;

 private:
  void look();

  os::Loop& loop_;
  store::Home home_;
  std::string run_id_;
  std::map<std::string, std::unique_ptr<protocol::Link>> links_;
  std::function<void()> on_ended_;
  os::Timer soon_;
  os::Timer limit_;
};

}  // namespace palms::keeper
