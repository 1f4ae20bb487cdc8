// Holds the whole tree to `max_memory_bytes`. Only root could have the system do that everywhere,
// so it measures, and the more often the nearer the tree is to its cap.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "keeper/run_context.hpp"

namespace palms::keeper {

class MemoryWatch {
 public:
  using OnExcess = std::function<void(const std::string& reason)>;

  MemoryWatch(const RunContext& run, OnExcess on_excess);

  // Without a cap it does nothing.
  void start();
  void stop() { timer_.stop(); }

 private:
  void measure();
  void measure_later(std::uint64_t used);

  const runner::Runner& runner_;
  std::uint64_t cap_;
  OnExcess on_excess_;
  os::Timer timer_;
};

}  // namespace palms::keeper
