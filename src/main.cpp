// One program with several roles. All but the command line start before any parser is built.
#include "cli/main.hpp"

#include <exception>
#include <span>
#include <string>

#include "agents/hooks/main.hpp"
#include "agents/hooks/wake.hpp"
#include "agents/prefix/prefix.hpp"
#include "guard/daemon/main.hpp"
#include "keeper/job_wrapper.hpp"
#include "keeper/keeper.hpp"
#include "mcp/server.hpp"
#include "os/path.hpp"
#include "os/system.hpp"
#include "protocol/host_messages.hpp"
#include "remote/gateway.hpp"
#include "remote/relay.hpp"
#include "runner/local/pipe_helper.hpp"
#include "runner/slurm/job_launch.hpp"
#include "store/roles.hpp"

namespace palms {
namespace {

int play_role(const std::string& program, std::span<const std::string> words) {
  if (program == store::keeper_role) return keeper::run_keeper();
  if (program == store::daemon_role) return guard::daemon::run_daemon();
  if (program == store::gateway_role) return remote::run_gateway(words);
  if (!words.empty() && words[0] == protocol::relay_flag)
    return remote::run_relay(words.subspan(1));
  if (const auto name = os::file_name_of(program); agents::is_shell_link(name))
    return agents::run_as_shell(name, words);
  if (!words.empty() && words[0] == "--shell") return agents::run_prefix(words.subspan(1));
  if (os::file_name_of(program) == agents::prefix_link_name) return agents::run_prefix(words);
  if (!words.empty() && words[0] == runner::pipe_helper_flag)
    return runner::run_pipe_helper(words.subspan(1));
  if (words.size() == 1 && words[0] == runner::slurm::job_flag) return keeper::run_job_wrapper();
  if (words.size() == 1 && words[0] == "mcp") return mcp::serve();
  if (program == agents::hooks::codex_waiter_role) return agents::hooks::run_codex_waiter(words);
  if (words.size() > 1 && words[0] == "hook" && words.back() != "--help" && words.back() != "-h")
    return agents::hooks::run_hook(words.subspan(1));
  return cli::run_command_line(words);
}

}  // namespace
}  // namespace palms

int main(int argc, char** argv) {
  auto arguments = palms::os::start_program(argc, argv);
  if (arguments.empty()) arguments.emplace_back();
  const auto words = std::span<const std::string>(arguments).subspan(1);
  try {
    return palms::play_role(arguments[0], words);
  } catch (const std::exception& error) {
    const auto message = std::string("internal fault: ") + error.what();
    return palms::cli::report_error({palms::Errc::Internal, message}, words);
  }
}
