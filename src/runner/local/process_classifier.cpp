#include "runner/local/process_classifier.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "os/path.hpp"
#include "output/masker.hpp"
#include "store/roles.hpp"
#include "store/run_folder.hpp"

namespace palms::runner {
namespace {

constexpr std::size_t most_leftover_command_bytes = 120;

}  // namespace

ProcessClassifier::ProcessClassifier(store::Home home, std::vector<std::string> shared_helpers,
                                     std::vector<std::string> secrets)
    : home_(std::move(home)),
      helper_sources_(std::move(shared_helpers)),
      secrets_(std::move(secrets)) {}

ClassifiedProcesses ProcessClassifier::take(const std::vector<os::Process>& members,
                                            os::ProcessId child) {
  ClassifiedProcesses classify;
  std::set<std::int64_t> own;
  std::set<std::int64_t> spared;
  std::set<std::int64_t> background;
  const auto spare = [&](const os::Process& process, std::optional<task::Leftover> listed) {
    spared.insert(process.id.pid);
    classify.spared.push_back(process);
    if (listed) classify.kept.push_back(std::move(*listed));
  };
  for (const auto& process : members) {
    if (spared.contains(process.parent)) {
      spare(process, std::nullopt);
      continue;
    }
    const auto arguments =
        process.id == child ? std::vector<std::string>() : os::arguments_of(process.id.pid);
    const auto role = arguments.empty() ? std::string() : arguments[0];
    // A server has left its parent or the session, or was put in the background. The client of one,
    // with the same name, is waited for.
    const bool detached = !own.contains(process.parent) || process.session != child.pid ||
                          (process.in_background && !background.contains(process.parent));
    if (process.in_background) background.insert(process.id.pid);
    if (role == store::keeper_role) {
      spare(process, describe_inner_run(process, arguments.back(), members));
    } else if (role == store::daemon_role || role == store::gateway_role) {
      spare(process, std::nullopt);
    } else if (!arguments.empty() && detached && !was_signalled(process.id) &&
               is_helper(process, arguments)) {
      spare(process, describe(process, false));
    } else {
      own.insert(process.id.pid);
      classify.own.push_back(process);
    }
  }
  return classify;
}

bool ProcessClassifier::is_helper(const os::Process& process, std::vector<std::string> arguments) {
  for (const auto& source : std::exchange(helper_sources_, {})) {
    if (auto pattern = output::Pattern::compile(source)) helpers_.push_back(std::move(*pattern));
  }
  // A process may have rewritten its first argument into a title, which is no path.
  if (os::is_absolute(arguments[0]) || arguments[0].starts_with('.')) {
    arguments[0] = std::string(os::file_name_of(arguments[0]));
  }
  if (arguments[0].ends_with(".exe")) arguments[0].resize(arguments[0].size() - 4);
  const auto line = valid_utf8(fmt::format("{}", fmt::join(arguments, " ")));
  return std::ranges::any_of(helpers_, [&](const output::Pattern& pattern) {
    return pattern.matches(line) || pattern.matches(process.name);
  });
}

std::optional<task::Leftover> ProcessClassifier::describe_inner_run(
    const os::Process& keeper, const std::string& run_id,
    const std::vector<os::Process>& members) const {
  if (!store::is_run_id(run_id)) return std::nullopt;
  const store::RunFolder folder(home_, run_id);
  const auto child = std::ranges::find(members, keeper.id.pid, &os::Process::parent);
  // A keeper whose run has ended is on its way out.
  if (child == members.end() && !folder.is_live()) return std::nullopt;
  auto listed = describe(child == members.end() ? keeper : *child, false);
  if (child != members.end()) listed.command += fmt::format(" (run {})", run_id);
  listed.run_id = run_id;
  return listed;
}

task::Leftover ProcessClassifier::describe(const os::Process& process, bool killed) const {
  const auto arguments = os::arguments_of(process.id.pid);
  const auto line = arguments.empty() ? process.name : fmt::format("{}", fmt::join(arguments, " "));
  return {process.id.pid, one_line(output::mask(line, secrets_), most_leftover_command_bytes),
          killed};
}

std::string ProcessClassifier::masked(std::string_view text) const {
  return one_line(output::mask(text, secrets_), 200);
}

}  // namespace palms::runner
