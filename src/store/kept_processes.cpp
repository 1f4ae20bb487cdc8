#include "store/kept_processes.hpp"

#include <algorithm>

#include "base/json.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"

namespace palms::store {
namespace {

std::string kept_path(const std::string& run_folder) {
  return os::join(run_folder, "kept.json");
}

Json id_to_json(os::ProcessId id) {
  return {{"pid", id.pid}, {"started", id.started}};
}

os::ProcessId id_from(const Json& json) {
  return {number_of(json, "pid"), static_cast<std::uint64_t>(number_of(json, "started"))};
}

}  // namespace

// While the keeper lives the file is current, though a listed process may just have left a child.
bool KeptProcesses::any_runs() const {
  return os::is_running(keeper) || std::ranges::any_of(processes, os::is_running);
}

void store_kept_processes(const std::string& run_folder, const std::vector<os::ProcessId>& kept) {
  if (kept.empty()) {
    (void)os::remove_file(kept_path(run_folder));
    return;
  }
  Json json{{"realm", os::pid_scope()}, {"keeper", id_to_json(os::own_process().id)}};
  for (const auto id : kept) json["processes"].push_back(id_to_json(id));
  (void)os::replace_file(kept_path(run_folder), dump_json(json));
}

std::optional<KeptProcesses> read_kept_processes(const std::string& run_folder) {
  const auto text = os::read_file(kept_path(run_folder), max_request_bytes);
  if (!text) return std::nullopt;
  const auto json = parse_json(*text).value_or(Json());
  if (text_of(json, "realm") != os::pid_scope()) return std::nullopt;
  KeptProcesses kept{id_from(member(json, "keeper"))};
  for (const auto& item : member(json, "processes")) kept.processes.push_back(id_from(item));
  return kept;
}

}  // namespace palms::store
