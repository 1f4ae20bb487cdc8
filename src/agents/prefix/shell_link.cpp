#include "agents/prefix/shell_link.hpp"

#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/system.hpp"

namespace palms::agents {
namespace {

// Never this program, which would start itself for ever.
std::string real_shell(std::string_view name) {
  const auto own = os::own_program().and_then(os::real_path).value_or("");
  for (const auto& shell :
       {os::variable("PALMS_SHELL"), os::variable("SHELL"), std::string(name)}) {
    auto found = os::find_program(shell, os::variable("PATH"));
    if (os::file_name_of(found) == name && os::real_path(found).value_or(own) != own) return found;
  }
  return os::join("/bin", name);
}

}  // namespace

ClientCall call_through_shell_link(std::string_view name, std::span<const std::string> words) {
  ClientCall call{.shell = {real_shell(name)}, .caller = os::variable("PALMS_SHELL_CALLER")};
  call.shell.insert(call.shell.end(), words.begin(), words.end());
  if (!call.caller.empty() && words.size() == 2 && words[0] == "-c") call.command = words[1];
  return call;
}

}  // namespace palms::agents
