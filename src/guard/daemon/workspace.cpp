#include "guard/daemon/workspace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/system.hpp"
#include "store/config.hpp"

namespace palms::guard::daemon {
namespace {

constexpr std::size_t most_waiting_reports = 20000;

std::string identity_of(const std::string& root) {
  const auto info = os::info_of(root);
  return info ? fmt::format("{}:{}", info->device, info->inode) : "";
}

}  // namespace

Workspace::Workspace(const Context& context, std::string root)
    : context_(context),
      root_(std::move(root)),
      identity_(identity_of(root_)),
      watcher_(os::Watcher::open(
          context.loop, root_,
          {.on_change = [this](std::string path) { report(std::move(path)); },
           .on_overflow = [this] { post([](Events& events) { events.overflow = true; }); }})),
      waker_(context.loop, [this] { deliver(); }) {
  const auto& home = context.home;
  thread_ = std::thread(
      &Workspace::work, this,
      Tree::Options{.root = root_,
                    .state_folder = os::real_path(home.state).value_or(home.state),
                    .most_watches = store::load_config(home).value_or(store::Config()).max_watches,
                    .watcher = watcher_.map([](const auto& watcher) { return watcher.get(); }),
                    .abandoned = &abandoned_});
}

Workspace::~Workspace() {
  abandon();
  thread_.join();
}

Tracker::Status Workspace::status() {
  const std::scoped_lock lock(mutex_);
  return status_;
}

bool Workspace::is_outdated() {
  if (watcher_) (*watcher_)->drain();
  return status().stage == Tracker::Stage::Failed || identity_ != identity_of(root_);
}

void Workspace::start_run(const std::string& run_id) {
  unposted_.push_back(run_id);
  if (!status().at_rest) post([](Events&) {});
}

std::optional<task::PathList> Workspace::end_run(const std::string& run_id) {
  if (watcher_) (*watcher_)->drain();
  if (std::erase(unposted_, run_id) > 0) return task::PathList();
  const bool cold = status().stage == Tracker::Stage::Cold;
  post([&](Events& events) { events.ended.push_back(run_id); });
  return cold ? std::optional(task::PathList()) : std::nullopt;
}

void Workspace::keep_watching(const std::string& run_id) {
  post([&](Events& events) { events.kept.push_back(run_id); });
}

void Workspace::abandon() {
  const std::scoped_lock lock(mutex_);
  abandoned_ = true;
  has_events_.notify_one();
}

void Workspace::post(const std::function<void(Events&)>& add) {
  {
    const std::scoped_lock lock(mutex_);
    std::ranges::move(std::exchange(unposted_, {}), std::back_inserter(events_.started));
    add(events_);
    status_.at_rest = false;
  }
  has_events_.notify_one();
}

void Workspace::report(std::string path) {
  // A folder that is made anew may get the inode of the one that was removed.
  if ((path.empty() || path == ".git") && !os::exists(os::join(root_, ".git"))) identity_ = "gone";
  post([&](Events& events) {
    events.overflow = events.overflow || events.reports.size() >= most_waiting_reports;
    const FileTime now = std::chrono::system_clock::now();
    if (!events.overflow) events.reports.try_emplace(path, now, now).first->second.second = now;
  });
}

void Workspace::deliver() {
  std::unique_lock lock(mutex_);
  const auto finished = std::exchange(finished_, {});
  lock.unlock();
  for (const auto& run : finished) context_.on_finished(run);
  if (stopped_) context_.on_stopped();
}

void Workspace::work(Tree::Options options) {
  {
    Tracker tracker(context_.home, std::move(options));
    for (auto events = await_events(tracker, {}); events;)
      events = await_events(tracker, tracker.step(std::move(*events)));
  }
  stopped_ = true;
  waker_.wake();
}

std::optional<Events> Workspace::await_events(const Tracker& tracker,
                                              std::vector<Finished> finished) {
  std::unique_lock lock(mutex_);
  status_ = tracker.status();
  status_.at_rest = status_.at_rest && events_.empty();
  std::ranges::move(finished, std::back_inserter(finished_));
  if (!finished.empty()) waker_.wake();
  const auto has_work = [&] { return abandoned_ || !events_.empty(); };
  if (const auto due = tracker.due()) {
    has_events_.wait_for(lock, *due - os::awake_now(), has_work);
  } else {
    has_events_.wait(lock, has_work);
  }
  if (abandoned_) return std::nullopt;
  return std::exchange(events_, {});
}

}  // namespace palms::guard::daemon
