#include "client/control/kill_aim.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <vector>

#include "base/text.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/port.hpp"
#include "os/shell.hpp"
#include "os/signals.hpp"
#include "os/system.hpp"
#include "output/pattern.hpp"
#include "shell/script.hpp"

namespace palms::client {
namespace {

using Kind = shell::KillTarget::Kind;
using Pids = std::vector<std::int64_t>;

constexpr std::size_t most_pid_file_bytes = 4096;

std::optional<std::int64_t> whole_number(std::string_view text) {
  std::int64_t number = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
  if (parsed.ec != std::errc() || parsed.ptr != text.data() + text.size()) return std::nullopt;
  return number;
}

// The shell would expand these, and the call inherits the same variables.
std::string with_start_expanded(const std::string& path) {
  const auto first = path.substr(0, path.find('/'));
  auto name = first == "~" ? "$HOME" : first;
  if (!name.starts_with('$')) return os::path_from_shell(path);
  std::erase_if(name, [](char letter) { return letter == '$' || letter == '{' || letter == '}'; });
  return os::variable(name.c_str()) + path.substr(first.size());
}

// The numbers that open the file. Some servers write more after their pid.
std::optional<Pids> pids_in_file(const shell::KillTarget& target, std::string path) {
  for (const auto& step : target.folders) path = os::join(path, with_start_expanded(step));
  path = os::join(path, with_start_expanded(target.text));
  const auto info = os::info_of(path);
  if (!info || info->kind != os::FileInfo::Kind::File) return std::nullopt;  // a FIFO would block
  auto text = os::read_file(path, most_pid_file_bytes).value_or("");
  std::ranges::replace(text, '\n', ' ');
  Pids pids;
  for (const auto word : split(trim(text), ' ')) {
    const auto pid = whole_number(trim(word));
    if (!pid) break;
    pids.push_back(*pid);
  }
  return pids.empty() ? std::nullopt : std::optional(pids);
}

std::optional<Pids> pids_by_pattern(const shell::KillTarget& target,
                                    const std::vector<os::Process>& processes) {
  const auto pattern = output::Pattern::compile(target.text);
  if (!pattern) return std::nullopt;
  Pids pids;
  for (const auto& process : processes) {
    auto line = process.name;
    if (target.kind == Kind::CommandLine) {
      const auto arguments = os::arguments_of(process.id.pid);
      if (!arguments.empty()) line = fmt::format("{}", fmt::join(arguments, " "));
    }
    if (pattern->matches(valid_utf8(line))) pids.push_back(process.id.pid);
  }
  return pids;
}

// Empty when that cannot be told.
std::optional<Pids> pids_of(const shell::KillTarget& target, const std::string& folder,
                            const std::vector<os::Process>& processes) {
  if (target.kind == Kind::PidFile) return pids_in_file(target, folder);
  if (target.kind == Kind::Name || target.kind == Kind::CommandLine)
    return pids_by_pattern(target, processes);
  const auto number = whole_number(target.text);
  if (!number) return std::nullopt;
  if (target.kind == Kind::Pid) return Pids{*number};
  Pids pids;
  if (target.kind == Kind::Port) {
    if (const auto holder = os::port_holder(static_cast<std::uint16_t>(*number)))
      pids.push_back(holder->id.pid);
    return pids;
  }
  const auto key = target.kind == Kind::Group    ? &os::Process::group
                   : target.kind == Kind::Parent ? &os::Process::parent
                                                 : &os::Process::session;
  for (const auto& process : processes) {
    if (process.*key == *number) pids.push_back(process.id.pid);
  }
  return pids;
}

}  // namespace

protocol::request::KillAim aim_of(const shell::Kills& kills, const std::string& folder) {
  protocol::request::KillAim aim{.unknown = kills.unknown, .immediate = kills.come_first};
  for (const auto& signal : kills.signals) {
    const auto number = whole_number(signal);
    const auto name = number ? os::signal_name(static_cast<int>(*number)) : signal;
    // These end no process.
    if (!shell::is_listed(name, "SIGSTOP SIGTSTP SIGCONT SIGWINCH SIGCHLD SIGURG SIGINFO"))
      aim.signals.push_back(name);
  }
  const auto processes = os::all_processes();
  for (const auto& target : kills.targets) {
    const auto pids = pids_of(target, folder, processes);
    aim.unknown = aim.unknown || !pids;
    if (pids) aim.pids.insert(aim.pids.end(), pids->begin(), pids->end());
  }
  return aim;
}

}  // namespace palms::client
