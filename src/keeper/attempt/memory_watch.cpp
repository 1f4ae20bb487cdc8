#include "keeper/attempt/memory_watch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "os/process_state.hpp"

namespace palms::keeper {
namespace {

constexpr std::uint64_t fastest_growth_bytes_per_ms = std::uint64_t{4} << 20;
constexpr Millis shortest_memory_pause{25};
constexpr Millis longest_memory_pause{1000};

}  // namespace

MemoryWatch::MemoryWatch(const RunContext& run, OnExcess on_excess)
    : runner_(run.runner),
      cap_(static_cast<std::uint64_t>(run.launch.contract.exit_criteria.max_memory_bytes)),
      on_excess_(std::move(on_excess)),
      timer_(run.loop) {}

void MemoryWatch::start() {
  if (cap_ > 0) measure_later(0);
}

void MemoryWatch::measure() {
  const auto tree = runner_.own_processes();
  std::uint64_t used = 0;
  for (const auto& process : tree) used += process.memory_bytes;
  // That sum has a shared page once for each process, so it can clear a tree and not condemn one.
  if (used > cap_) {
    used = 0;
    for (const auto& process : tree) used += os::own_memory_of(process);
  }
  if (used <= cap_) return measure_later(used);
  on_excess_(fmt::format("it used {}, and its max_memory_bytes is {}", describe_bytes(used),
                         describe_bytes(cap_)));
}

void MemoryWatch::measure_later(std::uint64_t used) {
  const Millis until_a_quarter_over((cap_ + cap_ / 4 - used) / fastest_growth_bytes_per_ms);
  timer_.start(std::clamp(until_a_quarter_over, shortest_memory_pause, longest_memory_pause),
               [this] { measure(); });
}

}  // namespace palms::keeper
