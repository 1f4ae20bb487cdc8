#include "keeper/noticeboard.hpp"

#include <utility>

#include "base/json.hpp"

namespace palms::keeper {

void Noticeboard::post(store::LiveNotice notice) {
  if (notice.kind != task::Notice::Kind::Match) events_.note(task::name_of(notice.kind), "");
  store::add_live_notice(notices_, std::move(notice));
  // After a failed write the notice is still here, and goes out with the next one.
  (void)folder_.store_live_notices(notices_);
  peers_.tell_all({{"op", "notice"}});
}

}  // namespace palms::keeper
