#include "runner/local/hang_report.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "os/process_state.hpp"
#include "os/system.hpp"
#include "shell/script.hpp"

namespace palms::runner {
namespace {

constexpr std::size_t most_listed_processes = 20;
constexpr Millis watch_time{60};

// In the order of os::Activity.
constexpr std::array<std::string_view, 11> activity_names{"idle",
                                                          "busy",
                                                          "asleep",
                                                          "stopped",
                                                          "waiting for a child",
                                                          "waiting for a lock",
                                                          "waiting for input",
                                                          "waiting for its output to be read",
                                                          "waiting for the network",
                                                          "waiting for the disk",
                                                          "waiting for events"};

bool is_python(const os::Process& process) {
  const auto arguments = os::arguments_of(process.id.pid);
  return !arguments.empty() &&
         lower_ascii(shell::program_in(arguments.front())).starts_with("python");
}

// pytest keeps its name in a variable, followed by "(setup)", "(call)" or "(teardown)".
std::string current_test_of(const os::Process& process) {
  return is_python(process) ? os::current_variable_of(process, "PYTEST_CURRENT_TEST") : "";
}

os::Activity activity_within(const std::vector<os::Process>& tree, const os::Process& before) {
  const auto now = os::find_process(before.id.pid);
  if (now && now->cpu - before.cpu >= watch_time / 3) return os::Activity::Busy;
  const auto activity = os::activity_of(before);
  const bool has_child = std::ranges::count(tree, before.id.pid, &os::Process::parent) > 0;
  return activity == os::Activity::Unknown && has_child && os::is_shell(before)
             ? os::Activity::WaitsForChild
             : activity;
}

}  // namespace

std::vector<task::ProcessState> states_of(const std::vector<os::Process>& tree,
                                          const ProcessClassifier& classifier) {
  std::vector<task::ProcessState> states;
  if (!tree.empty()) os::pause_for(watch_time);
  for (const auto& process : tree) {
    if (states.size() == most_listed_processes) break;
    auto test = current_test_of(process);
    // One that it has only inherited names the test that started PALMS.
    if (test == os::variable("PYTEST_CURRENT_TEST")) test.clear();
    states.push_back(
        {process.id.pid, classifier.describe(process, false).command,
         std::string(activity_names.at(static_cast<std::size_t>(activity_within(tree, process)))),
         classifier.masked(test)});
  }
  return states;
}

std::string_view traceback_signal_of(const os::Process& process) {
  if (is_python(process)) {
    // One that answers the usual stop may save its work on it, which matters more.
    const bool saves_work =
        os::catches_signal(process, "SIGTERM") && current_test_of(process).empty();
    return os::catches_signal(process, "SIGINT") && !saves_work ? "SIGINT" : "";
  }
  const auto arguments = os::arguments_of(process.id.pid);
  const bool is_go_test =
      std::ranges::any_of(arguments, [](const auto& word) { return word.starts_with("-test."); });
  return (process.name == "java" || is_go_test) && os::catches_signal(process, "SIGQUIT")
             ? "SIGQUIT"
             : "";
}

}  // namespace palms::runner
