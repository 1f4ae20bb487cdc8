#include "keeper/nested_runs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace palms::keeper {

void NestedRuns::stop(const task::Stop& stop) {
  for (const auto& id : store::RunFolder(home_, run_id_).nested_runs()) {
    if (links_.contains(id) || !store::RunFolder(home_, id).is_live()) continue;
    auto& link = links_[id] =
        std::make_unique<protocol::Link>(loop_, store::Run{home_, {.run_id = id}});
    link->on_change = [this] { soon_.start(Millis(0), [this] { look(); }); };
    link->send(protocol::request::Stop{
        .by = stop.by,
        .reason = fmt::format("run {}, which started it, was stopped: {}", run_id_, stop.reason)});
  }
}

void NestedRuns::when_ended(Millis limit, std::function<void()> on_ended) {
  on_ended_ = std::move(on_ended);
  limit_.start(limit, [this] { std::exchange(on_ended_, nullptr)(); });
  look();
}

void NestedRuns::look() {
  const auto over = [](const auto& entry) { return entry.second->over(); };
  if (!on_ended_ || !std::ranges::all_of(links_, over)) return;
  limit_.stop();
  std::exchange(on_ended_, nullptr)();
}

bool NestedRuns::has_ended(const std::string& run_id) const {
  const auto link = links_.find(run_id);
  return link != links_.end() && link->second->over();
}

}  // namespace palms::keeper
