#include "runner/slurm/job_launch.hpp"

#include <fmt/format.h>

#include <charconv>
#include <utility>

#include "base/json.hpp"

namespace palms::runner::slurm {
namespace {

constexpr std::size_t most_part_bytes = std::size_t{32} << 10;

// Slurm passes on a variable that starts with SLURM_, whatever --export says.
std::string part_variable(std::size_t number) {
  return fmt::format("SLURM_PALMS_LAUNCH_{}", number);
}

}  // namespace

void put_job_launch(const JobLaunch& job, os::Environment& environment) {
  const auto bytes = pack({{"folder", job.folder}, {"launch", protocol::to_json(job.launch)}});
  for (std::size_t at = 0; at < bytes.size(); at += most_part_bytes) {
    auto& part = environment[part_variable(at / most_part_bytes)];
    part.clear();
    for (const unsigned char byte : std::string_view(bytes).substr(at, most_part_bytes))
      part += fmt::format("{:02x}", byte);
  }
}

std::optional<JobLaunch> job_launch_in(const os::Environment& environment) {
  std::string bytes;
  std::size_t parts = 0;
  for (; environment.contains(part_variable(parts)); ++parts) {
    const auto& part = environment.at(part_variable(parts));
    for (std::size_t at = 0; at + 2 <= part.size(); at += 2) {
      unsigned char byte = 0;
      std::from_chars(part.data() + at, part.data() + at + 2, byte, 16);
      bytes += static_cast<char>(byte);
    }
  }
  const auto json = unpack(bytes).value_or(Json());
  auto launch = protocol::launch_from(member(json, "launch"));
  if (!launch) return std::nullopt;
  while (parts > 0) launch->contract.env[part_variable(--parts)] = std::nullopt;
  return JobLaunch{text_of(json, "folder"), std::move(*launch)};
}

}  // namespace palms::runner::slurm
