// How text may look on one stream.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "os/file.hpp"
#include "task/status.hpp"

namespace palms::cli {

enum class Tone { Plain, Strong, Faint, Good, Bad, Warning, Active };

struct Style {
  bool colour = false;
  std::optional<std::size_t> columns;  // empty when the stream is not a terminal

  std::string paint(Tone tone, std::string_view text) const;
};

// Colour needs a terminal, and neither NO_COLOR nor TERM=dumb.
Style style_of(const os::File& stream);
Style output_style();

// Whether the stream is a terminal that can redraw a line.
bool can_redraw(const os::File& stream);

// A stop on purpose never has the tone of a failure.
Tone tone_of(task::Status status);

}  // namespace palms::cli
