// Posts a live run's notices: first in its folder, then to whoever waits.
#pragma once

#include <vector>

#include "keeper/peers.hpp"
#include "store/run_folder.hpp"

namespace palms::keeper {

class NoticePublisher {
 public:
  NoticePublisher(const store::RunFolder& folder, store::EventWriter& events, Peers& peers)
      : folder_(folder), events_(events), peers_(peers) {}

  void post(store::LiveNotice notice);
  // So that nobody is told of what is over, such as a prompt that has been answered.
  void withdraw(task::Notice::Kind kind);

 private:
  const store::RunFolder& folder_;
  store::EventWriter& events_;
  Peers& peers_;
  std::vector<store::LiveNotice> notices_;
};

}  // namespace palms::keeper
