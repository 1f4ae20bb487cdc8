#include "agents/prefix/git_bash_call.hpp"

#include "base/text.hpp"
#include "os/system.hpp"
#include "os/variables.hpp"

namespace palms::agents {
namespace {

// The start-up file has put the script's flag before the user's own list.
void restore_conversion_exclusions() {
  constexpr const char* name = "MSYS2_ARG_CONV_EXCL";
  const auto list = os::variable(name);
  const auto end_of_ours = list.find(';');
  if (end_of_ours == std::string::npos) return os::unset_variable(name);
  os::set_variable(name, list.substr(end_of_ours + 1));
}

}  // namespace

std::string git_bash_startup(std::string_view program) {
  constexpr std::string_view placeholder = "@PROGRAM@";
  std::string text =
#include "git_bash_startup.bash.inc"
      ;
  return text.replace(text.find(placeholder), placeholder.size(), shell_quote(program));
}

ClientCall call_from_git_bash(const std::string& shell, const std::string& script) {
  restore_conversion_exclusions();
  // On its command line, Git Bash would take two backslashes for one.
  os::set_variable("PALMS_SCRIPT", script);
  return {.command = tool_call_command(script),
          .shell = {shell, "-c", R"(eval "unset PALMS_SCRIPT; $PALMS_SCRIPT")"}};
}

}  // namespace palms::agents
