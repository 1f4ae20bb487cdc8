// A config's text with PALMS in it, and without. Nothing here touches the disk.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "agents/setup/clients.hpp"
#include "agents/setup/config_io.hpp"
#include "config_edit/document.hpp"

namespace palms::agents::setup {

struct Rewrite {
  std::string text;
  std::vector<config_edit::Edit> edits;
  std::string note;        // what was left out, and why
  bool had_palms = false;  // before the rewrite
};

// Doing it twice changes nothing more.
Result<Rewrite> with_palms(const ConfigFile& file, const std::string& text,
                           const std::string& program);

// Gives the text of `backup` when PALMS's entries are all that differs from it. Otherwise it takes
// out those entries, and the objects and lists which that empties and `backup` does not have.
Result<Rewrite> without_palms(const ConfigFile& file, const std::string& text,
                              const Content& backup);

// The program of a prefix or a plugin that is PALMS's.
std::optional<std::string> configured_prefix(const config_edit::Document& config);
std::optional<std::string> plugin_program(std::string_view text);

}  // namespace palms::agents::setup
