#include "shell/kill_command.hpp"

#include <algorithm>
#include <span>
#include <string>

#include "shell/unwrap.hpp"

namespace palms::shell {
namespace {

bool sends_a_signal(std::string_view program, std::span<const std::string> arguments) {
  // To pkill, -s names a session, and -l and -L list no signals.
  const bool is_pkill = program == "pkill";
  const std::string_view signal_options = is_pkill ? "--signal" : "-s -n --signal";
  for (std::size_t i = 0; i < arguments.size() && arguments[i] != "--"; ++i) {
    const auto& word = arguments[i];
    if (is_listed(word, "-0 --signal=0 --list --table --help --version /?")) return false;
    if (!is_pkill && is_listed(word, "-s0 -l -L")) return false;
    if (is_listed(word, signal_options) && i + 1 < arguments.size() && arguments[i + 1] == "0")
      return false;
  }
  return true;
}

bool is_kill(const SimpleCommand& command) {
  if (command.words.empty()) return false;
  const auto program = bare_program_name(command.words.front());
  return is_listed(program, "kill pkill killall taskkill stop-process") &&
         sends_a_signal(program, std::span(command.words).subspan(1));
}

}  // namespace

bool runs_kill(std::string_view script) {
  return std::ranges::any_of(unwrapped(simple_commands(script)), is_kill);
}

}  // namespace palms::shell
