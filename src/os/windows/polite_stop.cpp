// Windows has no signal for one process. Each is asked in the way that it can hear:
//   on a console    Ctrl-C, or Ctrl-Break for SIGQUIT. That reaches all who share the console, so
//                   it is left out when one of them is not meant, and the forced stop does the work
//   with a window   WM_CLOSE
//   neither         it can have no handler, and ends at once, as it would by a signal
// To send on a console a process must join it and leave its own, so a messenger does that.
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>

#include "os/process_tree.hpp"
#include "os/windows/create_process.hpp"
#include "os/windows/process_handle.hpp"

namespace palms::os {
namespace {

constexpr std::string_view messenger_role = "palms-messenger";
constexpr DWORD longest_delivery_ms = 3000;
constexpr std::size_t most_addressees = 1000;  // a command line holds them

bool close_windows_of(DWORD pid) {
  struct Search {
    DWORD pid;
    bool found = false;
  } search{pid};
  const auto visit = [](HWND window, LPARAM data) -> BOOL {
    auto& wanted = *reinterpret_cast<Search*>(data);
    DWORD owner = 0;
    GetWindowThreadProcessId(window, &owner);
    if (owner == wanted.pid && PostMessageW(window, WM_CLOSE, 0, 0)) wanted.found = true;
    return TRUE;
  };
  EnumWindows(visit, reinterpret_cast<LPARAM>(&search));
  return search.found;
}

std::vector<DWORD> others_on_console() {
  std::vector<DWORD> pids(most_addressees + 1);
  const auto count = GetConsoleProcessList(pids.data(), static_cast<DWORD>(pids.size()));
  pids.resize(std::min<std::size_t>(count, pids.size()));  // with too many, all stay 0
  std::erase(pids, GetCurrentProcessId());
  return pids;
}

void deliver_stop(const std::map<DWORD, KernelHandle>& addressees, DWORD event) {
  std::set<DWORD> reached;
  for (const auto& [pid, process] : addressees) {
    if (reached.contains(pid) || process.signalled()) continue;
    if (!AttachConsole(pid)) {
      const bool has_console = GetLastError() == ERROR_ACCESS_DENIED;
      if (!has_console && !close_windows_of(pid)) TerminateProcess(process.get(), code_when_asked);
      continue;
    }
    // Joining a console resets the handlers.
    SetConsoleCtrlHandler([](DWORD) -> BOOL { return TRUE; }, TRUE);
    SetConsoleCtrlHandler(nullptr, TRUE);
    const auto listeners = others_on_console();
    // One that an addressee has started meanwhile is meant too.
    const auto is_meant = [&](DWORD listener) {
      if (addressees.contains(listener)) return true;
      const auto found = find_process(listener);
      if (!found) return listener != 0;
      return found->id.started >= own_process().id.started &&
             addressees.contains(static_cast<DWORD>(found->parent));
    };
    if (std::ranges::all_of(listeners, is_meant)) GenerateConsoleCtrlEvent(event, 0);
    reached.insert(listeners.begin(), listeners.end());
    FreeConsole();
  }
}

}  // namespace

Result<> check_stop_signal(std::string_view name) {
  if (name == "SIGTERM" || name == "SIGINT" || name == "SIGQUIT" || name == "SIGKILL") return {};
  return fail(Errc::Unsupported,
              fmt::format("stop_signal {} does not exist on Windows; use SIGTERM or SIGINT "
                          "(Ctrl-C), SIGQUIT (Ctrl-Break), SIGKILL, or a stop_command",
                          name));
}

void ask_to_end(const std::vector<ProcessId>& processes, std::string_view signal) {
  if (signal == "SIGKILL") {
    for (const auto id : processes) terminate_process(id, code_when_forced);
    return;
  }
  if (processes.empty()) return;
  std::vector<std::string> orders{std::string(messenger_role), std::string(signal)};
  for (const auto id : std::span(processes).first(std::min(processes.size(), most_addressees))) {
    orders.insert(orders.end(), {std::to_string(id.pid), std::to_string(id.started)});
  }
  if (const auto messenger = start_self(orders))
    WaitForSingleObject(messenger->process.get(), longest_delivery_ms);
}

std::optional<int> play_messenger(std::span<const std::string> arguments) {
  if (arguments.size() < 2 || arguments[0] != messenger_role) return std::nullopt;
  std::map<DWORD, KernelHandle> addressees;
  for (auto rest = arguments.subspan(2); rest.size() >= 2; rest = rest.subspan(2)) {
    const ProcessId id{std::strtoll(rest[0].c_str(), nullptr, 10),
                       std::strtoull(rest[1].c_str(), nullptr, 10)};
    if (auto process = open_process(id, PROCESS_TERMINATE))
      addressees.emplace(static_cast<DWORD>(id.pid), std::move(process));
  }
  deliver_stop(addressees, arguments[1] == "SIGQUIT" ? CTRL_BREAK_EVENT : CTRL_C_EVENT);
  return 0;
}

Delivery send_signal(ProcessId id, std::string_view signal) {
  if (signal == "SIGKILL") return terminate_process(id, code_when_forced);
  if (!is_running(id)) return Delivery::Gone;
  if (!check_stop_signal(signal)) return Delivery::Denied;
  ask_to_end({id}, signal);
  return Delivery::Sent;
}

}  // namespace palms::os
