#include "runner/slurm/commands.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/text.hpp"
#include "os/path.hpp"
#include "runner/slurm/job_state.hpp"

namespace palms::runner::slurm {
namespace {

os::Program slurm_command(const store::SlurmCluster& cluster, std::vector<std::string> arguments) {
  auto environment = os::environment();
  // The user's defaults could hide the job, or make scancel ask a question.
  std::erase_if(environment, [](const auto& variable) {
    const auto& name = variable.first;
    return name.starts_with("SQUEUE_") || name.starts_with("SCANCEL_") ||
           name.starts_with("SACCT_") || name.starts_with("SLURM_CONF") || name == "SLURM_CLUSTERS";
  });
  if (!cluster.config.empty()) environment["SLURM_CONF"] = cluster.config;
  if (!cluster.config_server.empty()) environment["SLURM_CONF_SERVER"] = cluster.config_server;
  if (!cluster.name.empty()) arguments.insert(arguments.begin() + 1, "--clusters=" + cluster.name);
  for (const auto& folders : {os::variable("PATH"), cluster.programs}) {
    if (auto found = os::find_program(arguments[0], folders); !found.empty()) {
      arguments[0] = std::move(found);
      break;
    }
  }
  return {.arguments = std::move(arguments), .environment = std::move(environment), .folder = "/"};
}

}  // namespace

os::Program squeue_command(const store::SlurmCluster& cluster) {
  return slurm_command(cluster, {"squeue", "--me", "--all", "--states=all", "--noheader",
                                 fmt::format("--Format={}", squeue_format)});
}

os::Program scancel_command(const store::SlurmCluster& cluster, const std::string& id) {
  return slurm_command(cluster, {"scancel", id});
}

os::Program sacct_command(const store::SlurmCluster& cluster, const std::string& id, Millis age) {
  const auto seconds = std::chrono::ceil<std::chrono::seconds>(age).count() + 60;
  return slurm_command(cluster,
                       {"sacct", "--allocations", "--noheader", "--parsable2", "--format=State",
                        "--jobs=" + id, fmt::format("--starttime=now-{}", seconds)});
}

os::Program user_name_command(const std::string& uid) {
  return {.arguments = {"id", "-nu", "--", uid}, .environment = os::environment(), .folder = "/"};
}

Result<std::string> output_of(const os::Program& command, Result<os::HelperResult> result) {
  PALMS_TRY(result);
  if (result->code == 0) return std::move(result->output);
  const auto said = one_line(trim(result->errors.empty() ? result->output : result->errors), 600);
  return fail(Errc::Denied,
              !said.empty() ? said
                            : fmt::format("{} exited with code {}",
                                          os::file_name_of(command.arguments[0]), result->code));
}

}  // namespace palms::runner::slurm
