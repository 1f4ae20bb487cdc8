// Starts a run, or joins the one that its contract names.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "client/wait/link.hpp"
#include "protocol/launch.hpp"

namespace palms::client {

struct LaunchOptions {
  bool waits_for_end = false;  // such a run may be standalone, and is a part of a run around it
  std::string workspace;       // in which its name counts; by default that of its folder
  std::string outdated;        // the one run of that name to replace; a newer one is joined
  // For a relay: the id that the other machine has chosen, where the run's name is reserved too,
  // and the secrets that it knows of.
  std::string run_id;
  std::vector<std::string> secrets;
  // For the shell prefix, which also gives the agent's own command to record the run under.
  protocol::Policy policy;
  std::string recorded_script;
  // Called at the last moment at which the command is certain not to have run.
  std::function<void()> before_handover;
};

struct Launched {
  std::unique_ptr<Link> link;
  bool joined = false;
  bool standalone = false;
};

// Refuses a contract that would only be skipped, so that no live run is ended to make room for it.
Result<> check_prerequisites(Session& session, const task::Contract& contract,
                             const std::string& workspace);

// After a failure, and when the link has vanished, the command has not run.
Result<Launched> launch(Session& session, task::Contract contract, const LaunchOptions& options);

}  // namespace palms::client
