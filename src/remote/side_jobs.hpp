// Slow work that must not hold up a loop. Each job has a thread, and its result comes on the loop.
#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <optional>
#include <thread>

#include "base/json.hpp"
#include "os/loop.hpp"

namespace palms::remote {

class SideJobs {
 public:
  using OnResult = std::function<void(const Result<Json>&)>;

  explicit SideJobs(os::Loop& loop);
  ~SideJobs();  // waits for those that still run, and drops their results

  void start(std::function<Result<Json>()> work, OnResult on_result);

 private:
  struct Job {
    OnResult on_result;
    std::optional<Result<Json>> result;
    std::atomic<bool> done = false;
    std::thread thread;
  };

  void deliver();

  os::Waker waker_;
  std::list<Job> jobs_;
};

}  // namespace palms::remote
