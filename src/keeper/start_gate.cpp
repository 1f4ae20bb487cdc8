#include "keeper/start_gate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "guard/stage/folder.hpp"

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
  stages_.clear();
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

// Why the run can never start, or nothing. What it has yet to wait for is added to `unmet`.
std::string StartGate::obstacle_in(const protocol::Link& link, std::vector<std::string>& unmet) {
  const auto& record = link.record();
  const auto folder = link.run().folder();
  const auto name = one_line(record ? record->task_id : folder.run_id(), 60);
  const auto because = [&](std::string_view what) {
    return fmt::format("{}, which it was to run after, {}", name, what);
  };
  if (!link.over()) {
    // Only its keeper knows whether a run that was ready still is.
    const bool only_has_to_run =
        record && record->status == task::Status::Running && record->until_stopped &&
        !folder.manifest().value_or(store::Manifest()).contract.ready.any();
    if (!record || record->unreachable ||
        (!only_has_to_run && record->status != task::Status::Ready))
      unmet.push_back(name);
    return {};
  }
  if (!link.ended()) return because("is gone");
  if (record->status != task::Status::Success)
    return because(fmt::format("ended as {}", name_of(record->status)));
  if (record->until_stopped && !folder.keeps_processes())
    return because("is a server that has ended");
  if (guard::has_stage(folder)) watch_stage(folder);  // first, so that no change is missed
  if (guard::has_stage(folder)) {
    unmet.push_back(fmt::format("the staged writes of {} to be applied", name));
  } else if (guard::had_writes_discarded(folder)) {
    return because("had staged writes that were discarded");
  }
  return {};
}

void StartGate::watch_stage(const store::RunFolder& folder) {
  auto& watcher = stages_[folder.run_id()];
  if (watcher) return;
  auto opened = os::Watcher::open(loop_, folder.path(),
                                  {.on_change = [this](const std::string&) { look_soon(); },
                                   .on_overflow = [this] { look_soon(); }});
  if (opened && (*opened)->include("")) {
    watcher = std::move(*opened);
  } else {
    soon_.start(unwatchable_retry, [this] { look(); });
  }
}

bool StartGate::prerequisites_met() {
  std::vector<std::string> unmet;
  for (const auto& link : prerequisites_) {
    const auto cause = obstacle_in(*link, unmet);
    if (cause.empty()) continue;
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
