#include "guard/workspace/git.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "base/text.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"

namespace palms::guard {
namespace {

// These can point git at another repository, as they do inside one of its own hooks.
constexpr std::array<std::string_view, 9> git_redirections{
    "GIT_DIR",    "GIT_WORK_TREE",        "GIT_INDEX_FILE",        "GIT_COMMON_DIR",
    "GIT_PREFIX", "GIT_OBJECT_DIRECTORY", "GIT_CONFIG_PARAMETERS", "GIT_LITERAL_PATHSPECS",
    "GIT_CONFIG"};

// No option of these reads a file of the workspace through a filter.
constexpr std::array<std::string_view, 5> unfiltered_commands{"check-ignore", "check-attr",
                                                              "config", "ls-tree", "rev-parse"};

// Settings travel in the environment, where a filter's name cannot be misread.
Result<os::HelperResult> call_git(const std::string& workspace, std::vector<std::string> arguments,
                                  const std::vector<std::string>& blanked,
                                  const os::HelperOptions& options) {
  auto environment = os::environment();
  for (const auto name : git_redirections) environment.erase(std::string(name));
  environment["GIT_OPTIONAL_LOCKS"] = environment["GIT_TERMINAL_PROMPT"] = "0";
  environment["GIT_NO_LAZY_FETCH"] = "1";
  environment["GIT_ALLOW_PROTOCOL"] = "none";
  environment["GIT_CONFIG_COUNT"] = std::to_string(blanked.size());
  for (std::size_t index = 0; index < blanked.size(); ++index) {
    environment[fmt::format("GIT_CONFIG_KEY_{}", index)] = blanked[index];
    environment[fmt::format("GIT_CONFIG_VALUE_{}", index)] = "";
  }
  const auto command = arguments.front();
  arguments.insert(arguments.begin(),
                   {"git", "-c", "core.fsmonitor=", "-c", "core.hooksPath=/dev/null"});
  auto result = os::run_helper(arguments, environment, workspace, options);
  if (!result || result->code <= 1) return result;
  return fail(Errc::Internal,
              fmt::format("git {} failed: {}", command, one_line(trim(result->errors), 200)));
}

}  // namespace

Result<os::HelperResult> run_git(const std::string& workspace,
                                 const std::vector<std::string>& arguments,
                                 const os::HelperOptions& options) {
  std::vector<std::string> filters;
  if (std::ranges::find(unfiltered_commands, arguments.front()) == unfiltered_commands.end()) {
    const auto names =
        call_git(workspace, {"config", "-z", "--name-only", "--get-regexp", "^filter\\."}, {},
                 {.timeout = options.timeout});
    if (!names) return fail(names.error());
    for (const auto name : split(names->output, '\0')) {
      if (!name.empty()) filters.emplace_back(name);
    }
  }
  return call_git(workspace, arguments, filters, options);
}

bool is_ignored(const std::string& workspace, const std::string& path, Millis timeout) {
  if (path.find("/.git/", workspace.size() - 1) != std::string::npos) return true;
  if (!os::exists(os::join(workspace, ".git"))) return false;
  const auto answer = run_git(workspace, {"check-ignore", "-q", "--", path}, {.timeout = timeout});
  return answer && answer->code == 0;
}

}  // namespace palms::guard
