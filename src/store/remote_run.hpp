// What this machine keeps of a run on another one. The far machine has the truth, so such a run is
// live until its outcome has come, whatever has become of the processes here.
//
//   runs/ID/remote.json    the RemoteRun
//   hosts/HASH/            the lock and the socket of that host's gateway
//   hosts/HASH/runs/ID     an empty file for each run that the gateway has yet to see end
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json_fwd.hpp"
#include "base/result.hpp"
#include "store/home.hpp"
#include "task/contract.hpp"
#include "task/record.hpp"

namespace palms::store {

struct RemoteRun {
  std::string host;
  // Its id there is another one, since both machines may have the same home folder.
  std::string far_id;
  std::string machine;             // the one that answered to the host's name at the start
  bool confirmed = false;          // the far machine has told of it
  std::string owner;               // with lifetime "caller", the caller's process key
  std::optional<task::Stop> stop;  // that is wanted, delivered or not
  task::Record record;             // the last that is known
};

std::optional<RemoteRun> read_remote_run(const std::string& run_folder);
Result<> store_remote_run(const std::string& run_folder, const RemoteRun& run);
bool is_remote_run(const std::string& run_folder);

// A stored record with its duration brought up to date, unless it is queued or unreachable.
task::Record as_of_now(const task::Contract& contract, task::Record record);

class HostFolder {
 public:
  HostFolder(const Home& home, std::string host);

  const std::string& path() const { return path_; }

  // Does nothing where one runs, or is just leaving.
  Result<> start_gateway() const;

  Result<> add_run(const std::string& run_id) const;
  void remove_run(const std::string& run_id) const;
  std::vector<std::string> runs() const;

 private:
  std::string state_;
  std::string host_;
  std::string path_;
};

// The places of the files that a gateway inherits.
enum class PassedToGateway : std::size_t { Lock, Endpoint };

}  // namespace palms::store
