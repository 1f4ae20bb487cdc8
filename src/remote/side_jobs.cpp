#include "remote/side_jobs.hpp"

#include <utility>

namespace palms::remote {

SideJobs::SideJobs(os::Loop& loop) : waker_(loop, [this] { deliver(); }) {}

SideJobs::~SideJobs() {
  for (auto& job : jobs_) job.thread.join();
}

void SideJobs::start(std::function<Result<Json>()> work, OnResult on_result) {
  auto& job = jobs_.emplace_back();
  job.on_result = std::move(on_result);
  job.thread = std::thread([this, &job, work = std::move(work)] {
    job.result.emplace(work());
    job.done = true;
    waker_.wake();
  });
}

void SideJobs::deliver() {
  for (auto job = jobs_.begin(); job != jobs_.end();) {
    if (!job->done) {
      ++job;
      continue;
    }
    job->thread.join();
    job->on_result(*job->result);
    job = jobs_.erase(job);
  }
}

}  // namespace palms::remote
