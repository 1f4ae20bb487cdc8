#include "client/wait/link.hpp"

#include <algorithm>

namespace palms::client {
namespace {

constexpr Millis longest_refresh{1000};

}  // namespace

bool run_until(os::Loop& loop, std::optional<Millis> timeout, const std::function<bool()>& done) {
  bool late = false;
  os::Timer timer(loop);
  if (timeout) timer.start(*timeout, [&] { late = true; });
  loop.run_until([&] { return late || done(); });
  return done();
}

void refresh(os::Loop& loop, const std::vector<Link*>& links) {
  for (auto* link : links) link->send(request::Status{});
  run_until(loop, longest_refresh, [&] { return std::ranges::all_of(links, &Link::answered); });
}

task::Record record_of(const Link& link) {
  return link.record() && link.answered() ? *link.record() : link.run().folder().live_record();
}

}  // namespace palms::client
