#include "store/slurm_job.hpp"

#include <algorithm>

#include "base/json.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"

namespace palms::store {
namespace {

constexpr std::string_view slurm_job_file = "job.json";
constexpr std::size_t most_slurm_job_bytes = std::size_t{64} << 10;

}  // namespace

bool SlurmJob::may_run() const {
  if (over) return false;
  const auto names = os::names_in(folder);
  return names && std::ranges::none_of(*names, [](const std::string& name) {
           return name.starts_with(job_outcome_prefix);
         });
}

Result<> store_slurm_job(const std::string& run_folder, const SlurmJob& job) {
  const Json json{{"folder", job.folder},
                  {"cluster", job.cluster.name},
                  {"programs", job.cluster.programs},
                  {"config", job.cluster.config},
                  {"config_server", job.cluster.config_server},
                  {"id", job.id},
                  {"waiting", job.waiting},
                  {"over", job.over}};
  return os::replace_file(os::join(run_folder, slurm_job_file), dump_json(json) + "\n");
}

std::optional<SlurmJob> read_slurm_job(const std::string& run_folder) {
  const auto text = os::read_file(os::join(run_folder, slurm_job_file), most_slurm_job_bytes);
  if (!text) return std::nullopt;
  const auto json = parse_json(*text).value_or(Json());
  if (text_of(json, "folder").empty()) return std::nullopt;
  return SlurmJob{.folder = text_of(json, "folder"),
                  .cluster = {text_of(json, "cluster"), text_of(json, "programs"),
                              text_of(json, "config"), text_of(json, "config_server")},
                  .id = text_of(json, "id"),
                  .waiting = text_of(json, "waiting"),
                  .over = flag_of(json, "over")};
}

}  // namespace palms::store
