#include "task/hints.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "shell/script.hpp"
#include "shell/unwrap.hpp"

namespace palms::task {
namespace {

bool mentions_any(std::string_view line, std::initializer_list<std::string_view> phrases) {
  const auto lower = lower_ascii(line);
  return std::ranges::any_of(phrases,
                             [&](auto phrase) { return lower.find(phrase) != std::string::npos; });
}

bool is_question(std::string_view line) {
  return trim(line).ends_with('?') || line.ends_with(": ") ||
         mentions_any(line,
                      {"y/n", "yes/no", "password:", "passphrase", "press enter", "press any key"});
}

}  // namespace

bool looks_like_prompt(std::string_view line) {
  const auto text = trim(line);
  if (text.empty()) return false;
  const bool spaced = line.ends_with(' ');
  return is_question(line) || text.starts_with("? ") || text.ends_with(':') ||
         text.ends_with('>') || text.find("›") != std::string_view::npos ||
         text.find("❯") != std::string_view::npos ||
         (spaced && std::string_view("$#%)]").find(text.back()) != std::string_view::npos);
}

bool missed_input(std::string_view open_line, std::string_view latest_line) {
  return is_question(open_line) ||
         mentions_any(latest_line, {"/dev/tty", "eoferror", "not a tty", "not a terminal",
                                    "terminal is required", "could not read username",
                                    "could not read password", "[y/n]"});
}

std::string remote_program(const Contract& contract, const std::vector<std::string>& running) {
  auto names = running;
  for (const auto& command : shell::unwrapped(commands_of(contract))) {
    if (!command.words.empty()) names.push_back(shell::bare_program_name(command.words[0]));
  }
  const auto found = std::ranges::find_if(names, [](const std::string& name) {
    return shell::is_listed(name, "ssh mosh docker docker-compose podman kubectl srun sbatch adb");
  });
  return found == names.end() ? std::string() : *found;
}

}  // namespace palms::task
