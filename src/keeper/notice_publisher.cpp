#include "keeper/notice_publisher.hpp"

#include <utility>

namespace palms::keeper {

void NoticePublisher::post(store::LiveNotice notice) {
  if (notice.kind != task::Notice::Kind::Match && notice.kind != task::Notice::Kind::Unready)
    events_.note(task::name_of(notice.kind), "");
  const auto kind = notice.kind;
  store::add_live_notice(notices_, std::move(notice));
  // After a failed write the notice is still here, and goes out with the next one.
  (void)folder_.store_live_notices(notices_);
  peers_.tell_all(protocol::reply::Notice{kind});
}

void NoticePublisher::withdraw(task::Notice::Kind kind) {
  for (auto& notice : notices_) notice.withdrawn = notice.withdrawn || notice.kind == kind;
  (void)folder_.store_live_notices(notices_);
}

}  // namespace palms::keeper
