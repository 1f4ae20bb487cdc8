#include "cli/style.hpp"

#include <fmt/format.h>

#include "os/system.hpp"
#include "os/terminal.hpp"

namespace palms::cli {
namespace {

// The terminal's "select graphic rendition" parameter.
std::string_view rendition_of(Tone tone) {
  switch (tone) {
    case Tone::Strong: return "1";
    case Tone::Faint: return "2";
    case Tone::Good: return "32";
    case Tone::Bad: return "31";
    case Tone::Warning: return "33";
    case Tone::Active: return "36";
    case Tone::Plain: break;
  }
  return "0";
}

}  // namespace

std::string Style::paint(Tone tone, std::string_view text) const {
  if (!colour || tone == Tone::Plain || text.empty()) return std::string(text);
  return fmt::format("\033[{}m{}\033[0m", rendition_of(tone), text);
}

Style style_of(const os::File& stream) {
  const auto size = os::terminal_size(stream);
  if (!size) return {};
  return {.colour = can_redraw(stream) && os::variable("NO_COLOR").empty(),
          .columns = size->columns};
}

Style output_style() {
  return style_of(os::standard_output());
}

bool can_redraw(const os::File& stream) {
  return os::terminal_size(stream) && os::variable("TERM") != "dumb";
}

Tone tone_of(task::Status status) {
  switch (task::state_of(status)) {
    case task::State::Pending:
    case task::State::Running: return Tone::Active;
    case task::State::Done: return Tone::Good;
    case task::State::Failed: return Tone::Bad;
    case task::State::Killed: break;
  }
  return status == task::Status::Timeout ? Tone::Warning : Tone::Strong;
}

}  // namespace palms::cli
