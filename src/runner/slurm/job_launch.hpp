// Hands a job its contract. That is not masked, so it travels in the job's environment like the
// caller's other secrets, and PALMS writes it to no file.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "os/system.hpp"
#include "protocol/launch.hpp"

namespace palms::runner::slurm {

// The batch script runs a copy of this program with this flag.
constexpr std::string_view job_flag = "--slurm-job";

struct JobLaunch {
  std::string folder;
  protocol::Launch launch;
};

void put_job_launch(const JobLaunch& job, os::Environment& environment);

// Its contract unsets the variables that it came in.
std::optional<JobLaunch> job_launch_in(const os::Environment& environment);

}  // namespace palms::runner::slurm
