// Watches a running command for what its contract cares about: its patterns and its clocks.
#pragma once

#include <functional>
#include <string>

#include "keeper/noticeboard.hpp"
#include "os/loop.hpp"
#include "output/digest.hpp"
#include "task/contract.hpp"
#include "task/verdict.hpp"

namespace palms::keeper {

class Criteria {
 public:
  using AskStop =
      std::function<void(task::Status status, std::string_view by, std::string_view reason)>;

  Criteria(os::Loop& loop, const task::Contract& contract, output::Digest& digest,
           Noticeboard& noticeboard, AskStop ask_stop);

  void start_clocks();
  void stop_clocks();
  void on_output();

  const task::Sightings& sightings() const { return sightings_; }
  // A sentence for the summary of a live run, or nothing.
  std::string remark() const;

 private:
  void on_deadline();
  void check_silence();

  const task::ExitCriteria& criteria_;
  Noticeboard& noticeboard_;
  AskStop ask_stop_;
  os::Timer deadline_;
  os::Timer silence_;
  Millis last_output_{};
  bool overdue_ = false;
  task::Sightings sightings_;
  std::string stop_reason_;  // set from inside the digest, and acted on after it
};

// Does nothing for an empty pattern. The contract's patterns were checked before the launch.
void watch_for(output::Digest& digest, const std::string& pattern,
               output::Digest::OnMatch on_match);

}  // namespace palms::keeper
