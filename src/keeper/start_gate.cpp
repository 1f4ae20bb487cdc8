#include "keeper/start_gate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace palms::keeper {
namespace {

constexpr Millis unwatchable_retry{250};

}  // namespace

StartGate::StartGate(os::Loop& loop, const protocol::Launch& launch, Handlers handlers)
    : loop_(loop), launch_(launch), handlers_(std::move(handlers)), soon_(loop) {}

void StartGate::begin() {
  for (const auto& run_id : launch_.manifest.after) {
    prerequisites_.push_back(link_to(run_id));
    prerequisites_.back()->send(protocol::request::Watch{});
  }
  if (!launch_.contract.queue.empty()) walk_.emplace(launch_.home, launch_.manifest);
  look();
}

void StartGate::cancel() {
  over_ = true;
  soon_.stop();
  prerequisites_.clear();
  ahead_.clear();
}

std::unique_ptr<protocol::Link> StartGate::link_to(const std::string& run_id) {
  auto link = std::make_unique<protocol::Link>(loop_, store::Run{launch_.home, {.run_id = run_id}});
  link->on_change = [this] { look_soon(); };
  return link;
}

// A link may not be destroyed from inside its own callback.
void StartGate::look_soon() {
  soon_.start(Millis(0), [this] { look(); });
}

void StartGate::look() {
  if (!prerequisites_met() || !slot_free()) {
    const bool all_heard = std::ranges::all_of(
        prerequisites_, [](const auto& link) { return link->record().has_value(); });
    if (!over_ && all_heard && !std::exchange(told_of_wait_, true)) handlers_.on_wait();
    return;
  }
  if (walk_) walk_->record_start();
  cancel();
  handlers_.on_go();
}

bool StartGate::prerequisites_met() {
  std::vector<std::string> unmet;
  for (const auto& link : prerequisites_) {
    // Only its keeper knows whether a run that was ready still is.
    const auto& record = link->record();
    if (record &&
        (record->status == task::Status::Success || record->status == task::Status::Ready))
      continue;
    if (!link->over()) {
      unmet.push_back(one_line(record ? record->task_id : link->run().row.run_id, 40));
      continue;
    }
    const auto cause =
        record ? fmt::format("{}, which it was to run after, ended as {}",
                             one_line(record->task_id, 60), name_of(record->status))
               : fmt::format("{}, which it was to run after, is gone", link->run().row.run_id);
    cancel();
    handlers_.on_skip(cause);
    return false;
  }
  if (!unmet.empty())
    remark_ = fmt::format("It waits for {}.", clip(fmt::format("{}", fmt::join(unmet, ", ")), 120));
  return unmet.empty();
}

bool StartGate::slot_free() {
  if (!walk_) return true;
  const auto slots = static_cast<std::size_t>(launch_.contract.queue_slots);
  const auto& nearest = walk_->nearest(slots);
  if (nearest.size() < slots) return true;
  auto before = std::exchange(ahead_, {});
  for (const auto& run : nearest) {
    auto& watch = ahead_[run.run_id] = std::move(before[run.run_id]);
    if (run.lost_child) {
      auto exit = os::ExitWatch::start(loop_, *run.lost_child, [this] { look_soon(); });
      // It has just ended, or this system cannot say when it does.
      if (!exit) soon_.start(unwatchable_retry, [this] { look(); });
      watch = {nullptr, exit ? std::move(*exit) : nullptr};
    } else if (!watch.link) {
      watch.link = link_to(run.run_id);
      if (run.tentative)
        watch.link->send(protocol::request::Watch{});  // answered once its place is final
      if (watch.link->over()) look_soon();
    } else if (watch.link->over()) {
      // Its keeper has told of an end that a full disk keeps it from storing, and tells no more.
      soon_.start(unwatchable_retry, [this] { look(); });
    }
  }
  remark_ = fmt::format("It waits for a slot in the queue \"{}\", behind run {}.",
                        one_line(launch_.manifest.queue, 60), nearest.front().run_id);
  return false;
}

}  // namespace palms::keeper
