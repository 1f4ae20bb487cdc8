#include "shell/probes.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace palms::shell::probe {
namespace {

// Each function takes $_ as its last argument, which is how the shell comes to set it again. Opened
// for reading too, the named pipe cannot block or raise SIGPIPE when the keeper is gone.
constexpr std::string_view common_definitions = R"(__palms_last=$_
unset __palms
__palms() {{ {words}; builtin echo "${{__palms_words[@]}}" 1<>{reports} || :; return "$3"; }}
__palms_code() {{ return "${{__palms_words[$1]}}"; }}
__palms_copy() {{ [[ -x {program} ]] && exec {program} {arguments} copy; command -p cat; }}
__palms_drain() {{ [[ $3 != 0 ]] || {program} {arguments} drain "$1" "$2" 2>/dev/null || :; return "$3"; }})";

}  // namespace

std::string definitions(Dialect dialect, const std::string& reports, const std::string& program,
                        const std::string& helper_arguments) {
  const auto* words = dialect == Dialect::Zsh
                          ? R"(emulate -L zsh; set -A __palms_words "${@[1,-2]}")"
                          : R"(__palms_words=("${@:1:$#-1}"))";
  return fmt::format(
      common_definitions, fmt::arg("words", words), fmt::arg("reports", shell_quote(reports)),
      fmt::arg("program", shell_quote(program)), fmt::arg("arguments", helper_arguments));
}

Calls::Calls(Dialect dialect, bool reads_last_argument)
    : dialect_(dialect),
      reads_last_argument_(reads_last_argument),
      avoids_groups_(dialect == Dialect::Zsh && reads_last_argument) {}

std::string Calls::untraced(const std::string& commands) const {
  return avoids_groups_ ? commands : fmt::format("{{ {}; }} 2>/dev/null", commands);
}

// Left of "&&", a failure triggers neither `set -e` nor an ERR trap.
std::string Calls::harmless(const std::string& call) const {
  return untraced(call + R"( "$_" && : "$_")");
}

std::string Calls::load() const {
  return untraced(reads_last_argument_ ? R"(eval "$__palms" && : "$__palms_last")"
                                       : R"(eval "$__palms")");
}

std::string Calls::began(std::size_t step, std::string_view joint) const {
  const auto call = fmt::format(R"(__palms began {} "$?")", step);
  return (joint == "; " ? harmless(call) : untraced(call + R"( "$_")")).append(joint);
}

std::string Calls::ended(std::size_t step) const {
  return harmless(fmt::format(R"(__palms ended {} "$?" "${{{}[@]}}")", step,
                              dialect_ == Dialect::Zsh ? "pipestatus" : "PIPESTATUS"));
}

std::string Calls::copy() {
  return "{ __palms_copy; } 2>/dev/null";
}

std::string Calls::drain(std::size_t step, std::size_t stage) const {
  return harmless(fmt::format(R"(__palms_drain {} {} "$?")", step, stage));
}

std::string Calls::repeat_codes(std::size_t stages, std::optional<std::size_t> added) const {
  const std::size_t first = dialect_ == Dialect::Zsh ? 4 : 3;
  std::string text;
  for (std::size_t i = 0; i < stages; ++i) {
    const auto word = first + i + (added && i >= *added ? 1 : 0);
    text.append(i == 0 ? "" : " | ").append(untraced(fmt::format(R"(__palms_code {} "$_")", word)));
  }
  return text;
}

}  // namespace palms::shell::probe
