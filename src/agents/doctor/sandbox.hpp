// A throw-away state folder and workspace, in which checks run real commands. The user's runs and
// notices never see them, and nothing of them outlives this object.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "os/loop.hpp"
#include "os/process_tree.hpp"
#include "os/system.hpp"

namespace palms::agents::doctor {

struct Invocation {
  std::vector<std::string> arguments;
  std::string input;            // small enough for a pipe's buffer
  os::Environment environment;  // added to the sandbox's
};

struct Outcome {
  std::int64_t exit_code = 0;
  std::string output;
  std::string errors;

  // "it exited with 1: …"
  std::string describe() const;
};

// A process has at most one, since it is that process's ProcessTree.
class Sandbox {
 public:
  Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  const std::string& workspace() const { return workspace_; }

  // Fails when the program cannot start, or takes over 10 s.
  Result<Outcome> run(const Invocation& invocation);
  // This very program.
  Result<Outcome> run_palms(Invocation invocation);
  // The arguments that give `script` to the system's usual shell.
  std::vector<std::string> in_shell(const std::string& script) const;

 private:
  Result<> prepare(const std::string& place);
  void end_processes();

  os::Loop loop_;
  os::ProcessTree tree_;
  Result<> ready_;
  std::string folder_;
  std::string workspace_;
  os::Environment environment_;
};

}  // namespace palms::agents::doctor
