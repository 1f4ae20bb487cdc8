#include "agents/prefix/codex_call.hpp"

#include <algorithm>

#include "os/process.hpp"
#include "os/system.hpp"

namespace palms::agents {
namespace {

// A call whose own shell reads no start-up file, such as sh, passes the variables on.
bool is_inside_a_call() {
  const auto self = os::own_process();
  if (self.group == self.id.pid) return false;
  const auto ancestors = os::ancestors_of(self);
  const auto codex = std::ranges::find_if(
      ancestors, [](const os::Process& process) { return process.name.starts_with("codex"); });
  return codex != ancestors.end() && codex != ancestors.begin();
}

// Codex's own zsh asks it before each program, on a descriptor that a run would not inherit.
bool asks_before_each_program() {
  return !os::variable("CODEX_ESCALATE_SOCKET").empty();
}

}  // namespace

std::string_view codex_bash_startup() {
  return
#include "codex_startup.bash.inc"
      ;
}

std::string_view codex_zsh_startup() {
  return
#include "codex_startup.zsh.inc"
      ;
}

ClientCall call_from_codex(std::span<const std::string> shell) {
  ClientCall call{.shell = {shell.begin(), shell.end()},
                  .caller = os::variable("CODEX_THREAD_ID"),
                  .sandboxed = !os::variable("CODEX_SANDBOX").empty() ||
                               !os::variable("CODEX_SANDBOX_NETWORK_DISABLED").empty()};
  if (!asks_before_each_program() && !is_inside_a_call()) call.command = shell.back();
  return call;
}

}  // namespace palms::agents
