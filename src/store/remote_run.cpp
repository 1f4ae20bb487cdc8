#include "store/remote_run.hpp"

#include <algorithm>
#include <utility>

#include "base/hash.hpp"
#include "base/json.hpp"
#include "os/detach.hpp"
#include "os/endpoint.hpp"
#include "os/fs.hpp"
#include "os/lock.hpp"
#include "os/path.hpp"
#include "store/manifest.hpp"
#include "store/roles.hpp"
#include "task/summary.hpp"

namespace palms::store {
namespace {

std::string remote_run_path(const std::string& run_folder) {
  return os::join(run_folder, "remote.json");
}

}  // namespace

std::optional<RemoteRun> read_remote_run(const std::string& run_folder) {
  const auto text = os::read_file(remote_run_path(run_folder), max_request_bytes);
  if (!text) return std::nullopt;
  const auto json = parse_json(*text).value_or(Json());
  auto record = task::record_from(member(json, "record"));
  if (!record) return std::nullopt;
  RemoteRun run{.host = text_of(json, "host"),
                .far_id = text_of(json, "far_id"),
                .machine = text_of(json, "machine"),
                .confirmed = flag_of(json, "confirmed"),
                .owner = text_of(json, "owner"),
                .record = std::move(*record)};
  const auto& stop = member(json, "stop");
  if (const auto status = task::status_named(text_of(stop, "status"))) {
    run.stop = {*status, text_of(stop, "by"), text_of(stop, "reason"),
                parse_iso_time(text_of(stop, "at")).value_or(WallTime())};
  }
  return run;
}

Result<> store_remote_run(const std::string& run_folder, const RemoteRun& run) {
  Json json{{"host", run.host},       {"far_id", run.far_id},
            {"machine", run.machine}, {"confirmed", run.confirmed},
            {"owner", run.owner},     {"record", task::to_json(run.record, task::Detail::Full)}};
  if (const auto& stop = run.stop) {
    json["stop"] = {{"status", task::name_of(stop->status)},
                    {"by", stop->by},
                    {"reason", stop->reason},
                    {"at", iso_time(stop->at)}};
  }
  return os::replace_file(remote_run_path(run_folder), dump_json(json) + "\n");
}

bool is_remote_run(const std::string& run_folder) {
  return os::exists(remote_run_path(run_folder));
}

task::Record as_of_now(const task::Contract& contract, task::Record record) {
  if (record.unreachable || record.status == task::Status::Queued) return record;
  record.duration = std::max(os::wall_now() - record.started_at, record.duration);
  record.summary = task::summarise_live(contract, record, "");
  return record;
}

HostFolder::HostFolder(const Home& home, std::string host)
    : state_(home.state),
      host_(std::move(host)),
      path_(os::join(os::join(home.state, "hosts"), hash_of(host_).substr(0, 16))) {}

Result<> HostFolder::start_gateway() const {
  PALMS_TRY(os::make_folders(path_));
  const auto lock = os::try_lock(os::join(path_, "lock"));
  if (!lock && lock.error().code == Errc::Exists) return {};
  PALMS_TRY(lock);
  os::remove_endpoint(path_);
  const auto endpoint = os::bind_endpoint(path_);
  PALMS_TRY(endpoint);
  return os::start_detached({std::string(gateway_role), host_, state_}, {&*lock, &*endpoint});
}

Result<> HostFolder::add_run(const std::string& run_id) const {
  const auto list = os::join(path_, "runs");
  PALMS_TRY(os::make_folders(list));
  return os::write_file(os::join(list, run_id), "");
}

void HostFolder::remove_run(const std::string& run_id) const {
  (void)os::remove_file(os::join(os::join(path_, "runs"), run_id));
}

std::vector<std::string> HostFolder::runs() const {
  auto ids = os::names_in(os::join(path_, "runs")).value_or(std::vector<std::string>());
  std::erase_if(ids, [](const std::string& id) { return !is_run_id(id); });
  return ids;
}

}  // namespace palms::store
