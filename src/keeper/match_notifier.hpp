// Turns lines that match `notify.pattern` into notices: the first at once, then at most one an
// interval, each with a few lines and a count of the rest.
#pragma once

#include "keeper/capture.hpp"
#include "keeper/notice_publisher.hpp"
#include "task/contract.hpp"

namespace palms::keeper {

class MatchNotifier {
 public:
  MatchNotifier(os::Loop& loop, const task::Notify& notify, Capture& capture,
                NoticePublisher& notices);

  void on_output();
  // At the end of the run, so that no matching line goes unreported.
  void flush();

 private:
  Millis interval_;
  NoticePublisher& notices_;
  Capture::Watch watch_;
  os::Timer pause_;
  store::LiveNotice gathered_;
};

}  // namespace palms::keeper
