#include "keeper/attempt/port_check.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "os/port.hpp"
#include "shell/unwrap.hpp"
#include "store/roles.hpp"

namespace palms::keeper {
namespace {

// A program that has a port opened outside its own tree.
bool is_engine_client(std::string_view program) {
  return shell::is_listed(
      shell::bare_program_name(program),
      "docker docker-compose podman podman-compose nerdctl finch container kubectl "
      "supabase systemctl service brew tmux screen ssh wsl");
}

// A process with which a container engine publishes ports.
bool is_engine_proxy(const os::Process& process) {
  const auto name = shell::bare_program_name(process.name);
  return name.starts_with("com.docker") || name.starts_with("orbstack") ||
         name.starts_with("pasta") ||
         shell::is_listed(name,
                          "docker-proxy dockerd rootlesskit rootlessport slirp4netns conmon "
                          "gvproxy vpnkit wslrelay limactl");
}

// The id of the run that a process belongs to, or empty.
std::string run_of(const os::Process& process) {
  for (const auto& ancestor : os::ancestors_of(process)) {
    const auto arguments = os::arguments_of(ancestor.id.pid);
    if (arguments.size() == 2 && arguments[0] == store::keeper_role) return arguments[1];
  }
  return {};
}

std::string describe_run(const store::Home& home, const std::string& run_id) {
  if (!store::is_run_id(run_id)) return {};
  const auto manifest = store::RunFolder(home, run_id).manifest();
  if (!manifest) return " of run " + run_id;
  return fmt::format(" of run {}{} in {}", run_id,
                     manifest->task_id.empty() ? "" : " (" + one_line(manifest->task_id, 40) + ")",
                     one_line(manifest->workspace, 200));
}

}  // namespace

PortCheck::PortCheck(const RunContext& run, const task::Contract& contract, std::uint16_t port)
    : runner_(run.runner),
      home_(run.launch.home),
      port_(port),
      uses_engine_(std::ranges::any_of(
          shell::unwrapped(task::commands_of(contract)), [](const auto& command) {
            return !command.words.empty() && is_engine_client(command.words.front());
          })) {}

void PortCheck::before_start() {
  if (os::port_accepts(port_)) note_stranger(os::port_holder(port_), " before the start");
}

bool PortCheck::serves() {
  if (!os::port_accepts(port_)) {
    stranger_.reset();
    taken_.clear();
    return false;
  }
  const auto tree = runner_.processes();
  const auto own = os::ports_of(tree);
  held_by_tree_ = own.ports.contains(port_);
  if (held_by_tree_) {
    taken_.clear();
    return true;
  }
  // Until the port has been seen free, or in other hands, it is still the stranger's.
  if (!taken_.empty() && (!stranger_ || os::is_running(*stranger_))) return false;
  const auto holder = os::port_holder(port_);
  const auto is_holder = [&](const os::Process& process) { return process.id == holder->id; };
  if (holder && std::ranges::any_of(runner_.processes(), is_holder)) return false;  // just forked
  uses_engine_ = uses_engine_ || std::ranges::any_of(tree, is_engine_client, &os::Process::name);
  if (is_published(holder, own.complete)) {
    taken_.clear();
    return true;
  }
  note_stranger(holder, "");
  return false;
}

bool PortCheck::still_serves() {
  return held_by_tree_ ? os::ports_of(runner_.processes()).ports.contains(port_)
                       : os::port_accepts(port_);
}

std::string PortCheck::trouble() const {
  if (!taken_.empty()) return taken_;
  auto others = os::ports_of(runner_.processes()).ports;
  others.erase(port_);
  return fmt::format("port {} accepts no connection{}{}", port_,
                     others.empty() ? "" : ", but it listens on ",
                     clip(fmt::format("{}", fmt::join(others, ", ")), 60));
}

bool PortCheck::is_blocked() const {
  if (!taken_.empty()) return true;
  const auto own = os::ports_of(runner_.processes()).ports;
  return !own.empty() && !own.contains(port_);
}

bool PortCheck::is_published(const std::optional<os::Process>& holder, bool tree_is_known) const {
  if (!holder) return uses_engine_ || !tree_is_known;
  const auto other_run = run_of(*holder);
  if (!other_run.empty() && other_run != run_of(os::own_process())) return false;
  return uses_engine_ || is_engine_proxy(*holder);
}

void PortCheck::note_stranger(const std::optional<os::Process>& holder, std::string_view when) {
  stranger_ = holder ? std::optional(holder->id) : std::nullopt;
  const auto run = holder ? run_of(*holder) : "";
  taken_ =
      fmt::format("port {} was held{} by {}{}", port_, when,
                  holder ? fmt::format("pid {} ({})", holder->id.pid, one_line(holder->name, 40))
                         : "a process that this user cannot see",
                  describe_run(home_, run));
}

}  // namespace palms::keeper
