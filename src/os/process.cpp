#include "os/process.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "base/text.hpp"

namespace palms::os {

bool is_running(ProcessId id) {
  const auto process = find_process(id.pid);
  return process && process->id == id;
}

std::vector<Process> ancestors_of(const Process& process) {
  constexpr std::size_t most = 64;
  std::vector<Process> line;
  for (auto parent = find_process(process.parent); parent && line.size() < most;
       parent = find_process(parent->parent)) {
    // A parent that is younger than its child is a stranger that has taken the pid.
    if (parent->id.started > (line.empty() ? process : line.back()).id.started) break;
    line.push_back(*parent);
  }
  return line;
}

std::vector<Process> descendants_of(std::vector<std::int64_t> roots,
                                    const std::vector<Process>& processes) {
  std::multimap<std::int64_t, const Process*> children;
  for (const auto& process : processes) {
    if (std::ranges::find(roots, process.id.pid) == roots.end()) {
      children.emplace(process.parent, &process);
    }
  }
  std::vector<Process> found;
  for (std::size_t next = 0; next < roots.size(); ++next) {
    const auto [first, last] = children.equal_range(roots[next]);
    for (auto child = first; child != last; ++child) {
      found.push_back(*child->second);
      roots.push_back(child->second->id.pid);
    }
    children.erase(first, last);
  }
  return found;
}

bool is_shell(const Process& process) {
  static constexpr std::array<std::string_view, 15> shells{
      "sh",   "bash", "dash", "zsh",     "ksh",  "mksh",       "ash", "fish",
      "tcsh", "csh",  "nu",   "busybox", "pwsh", "powershell", "cmd"};
  auto name = lower_ascii(process.name);
  if (name.ends_with(".exe")) name.resize(name.size() - 4);
  return std::ranges::find(shells, name) != shells.end();
}

}  // namespace palms::os
