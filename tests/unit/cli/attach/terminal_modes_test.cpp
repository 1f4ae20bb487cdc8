#include "cli/attach/terminal_modes.hpp"

#include <gtest/gtest.h>

#include <string>

namespace palms::cli {
namespace {

TEST(TerminalModes, LeavingUndoesWhatWasSetWhereverTheOutputIsCut) {
  const std::string output =
      "a\033[?1049h\033[?25l\033[?1000;1006h\033=\033[>1u\033[>4;2m\033[5 qb";
  for (std::size_t cut = 0; cut <= output.size(); ++cut) {
    TerminalModes modes;
    modes.feed(output.substr(0, cut));
    modes.feed(output.substr(cut));
    EXPECT_EQ(modes.entering(), "\033=\033[?25l\033[?1000h\033[?1006h\033[?1049h");
    EXPECT_NE(modes.leaving(), TerminalModes().leaving());
    modes.feed(modes.leaving());
    EXPECT_EQ(modes.leaving(), TerminalModes().leaving());
  }
}

// Leaving a screen that was never entered would move the cursor.
TEST(TerminalModes, WhatTheCommandHasUndoneIsLeftAlone) {
  for (const auto* output :
       {"\033[?1049h\033[?1049l", "\033[?1049h\033c", "[?1049h", "\033[1049h"}) {
    TerminalModes modes;
    modes.feed(output);
    EXPECT_FALSE(modes.on_alternate_screen());
    EXPECT_EQ(modes.leaving().find("1049"), std::string::npos);
  }
}

}  // namespace
}  // namespace palms::cli
