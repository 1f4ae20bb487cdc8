#include "guard/workspace/git.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "base/text.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "textdiff/merge.hpp"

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

std::string git_output(const std::string& workspace, const std::vector<std::string>& arguments) {
  const auto answer = run_git(workspace, arguments);
  return answer && answer->code == 0 ? answer->output : "";
}

std::string repository_over(const std::string& folder) {
  for (auto at = folder;; at = os::parent_of(at)) {
    if (os::exists(os::join(at, ".git"))) return at;
    if (os::parent_of(at) == at) return {};
  }
}

bool is_ignored(const std::string& path, Millis timeout) {
  if (path.find("/.git/") != std::string::npos) return true;
  const auto repository = repository_over(os::parent_of(path));
  if (repository.empty() || timeout <= Millis(0)) return false;
  const auto answer = run_git(repository, {"check-ignore", "-q", "--", path}, {.timeout = timeout});
  return answer && answer->code == 0;
}

bool git_has_content(const std::string& folder, const std::string& content) {
  constexpr Millis timeout{500};
  const auto repository = repository_over(folder);
  const auto has = [&](const std::string& bytes) {
    const auto id = call_git(repository, {"hash-object", "--stdin", "--no-filters"}, {},
                             {.input = bytes, .timeout = timeout});
    if (!id) return false;
    const auto found = call_git(repository, {"cat-file", "-e", std::string(trim(id->output))}, {},
                                {.timeout = timeout});
    return found && found->code == 0;
  };
  if (repository.empty()) return false;
  const auto as_stored = textdiff::with_line_ends(content, false);
  return has(content) || (as_stored != content && has(as_stored));
}

}  // namespace palms::guard
