// PALMS's hooks among the user's own.
#pragma once

#include <string>
#include <vector>

#include "agents/setup/clients.hpp"
#include "config_edit/document.hpp"

namespace palms::agents::setup {

// A hook whose whole command is `palms hook CLIENT`, with or without flags.
struct ConfiguredHook {
  config_edit::KeyPath path;  // "hooks", the event, an index; in a group also "hooks", an index
  std::string command;
  std::string program;
  std::vector<std::string> arguments;

  const std::string& event() const { return path[1]; }
  bool is_in_group() const { return path.size() > 3; }
};

// In the order of the file.
std::vector<ConfiguredHook> configured_hooks(const config_edit::Document& config,
                                             const ConfigFile& file);

// Updates PALMS's hooks where they stand, drops those it no longer needs, and appends the rest.
Result<> put_hooks(config_edit::Document& config, const ConfigFile& file,
                   const std::string& program);
Result<> take_hooks(config_edit::Document& config, const ConfigFile& file);

}  // namespace palms::agents::setup
