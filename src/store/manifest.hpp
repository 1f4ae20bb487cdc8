// What is known of a run before it starts. It never changes, and holds no secret.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_fwd.hpp"
#include "os/system.hpp"
#include "store/secrets.hpp"
#include "task/contract.hpp"
#include "task/record.hpp"

namespace palms::store {

struct Manifest {
  std::string run_id;
  std::string task_id;  // empty for a run without a name
  std::string request_id;
  std::string queue;
  std::vector<std::string> after;  // run ids
  std::string parent;     // the run whose command started this one and waits for it, if any
  std::int64_t port = 0;  // that it was given
  std::string workspace;
  std::string started_from;  // the caller's workspace, where `cwd` led to another
  std::string caller;
  std::chrono::sys_time<std::chrono::microseconds> created;
  std::string hash;  // of the unmasked contract, salted with the run_id
  bool from_prefix = false;
  task::Contract contract;  // masked, with `cwd` absolute; for the prefix, the agent's own command
  std::vector<std::string> masked_fields;  // those of `contract` that differ from what was run

  WallTime created_at() const { return std::chrono::floor<Millis>(created); }
};

std::string new_run_id();
bool is_run_id(std::string_view text);

// Equal for contracts that ask for the same work, given the same `run_id`.
std::string contract_hash(task::Contract contract, std::string_view run_id);

Json to_json(const Manifest& manifest);
std::optional<Manifest> manifest_from(const Json& json);

// A record with all that the manifest says, for the keeper or a reader to complete.
task::Record record_outline(const Manifest& manifest);

}  // namespace palms::store
