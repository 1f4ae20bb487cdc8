#include "runner/local/filter_watch.hpp"

#include <utility>

namespace palms::runner {
namespace {

constexpr Millis longest_idle_filter{5000};
constexpr Millis longest_draining{60000};

}  // namespace

FilterWatch::Sorted FilterWatch::sort(const std::vector<os::Process>& leftovers) {
  Sorted sorted;
  std::set<std::int64_t> filters;
  for (const auto& process : leftovers) {
    const auto pipe = os::pipe_of(process.id.pid, 0);
    // One that has read all may close its input, and go on writing.
    const bool is_filter = known_.contains(process.id) || filters.contains(process.parent) ||
                           (pipe != 0 && pipe != input_pipe_ && !process.in_background);
    (is_filter ? sorted.filters : sorted.others).push_back(process);
    if (!is_filter) continue;
    filters.insert(process.id.pid);
    known_.insert(process.id);
  }
  return sorted;
}

bool FilterWatch::still_work(const std::vector<os::Process>& filters, Millis now) {
  // It changes when one of them uses the processor, or a process comes or goes.
  std::int64_t progress = 0;
  for (const auto& process : filters) progress += process.cpu.count() + process.id.pid;
  if (!began_) began_ = now;
  if (std::exchange(progress_, progress) != progress) last_progress_ = now;
  return now - last_progress_ < longest_idle_filter && now - *began_ < longest_draining;
}

}  // namespace palms::runner
