// The links to the program that put it before a client's shell. opencode gets one that is named
// after the user's shell.
//
// For a shell call or a hook, Claude Code cuts the prefix at its last " -" into a program and a
// flag. To start an MCP server, anyone's, it takes the whole prefix for one path. So the prefix is
// "FOLDER/palms --shell", and FOLDER has a link for each reading: "palms" and "palms --shell".
#pragma once

#include <string>
#include <string_view>

#include "agents/setup/install_record.hpp"
#include "base/result.hpp"

namespace palms::agents::setup {

// Bare, since the client quotes it.
std::string prefix_value();
// The link whose path, in a config, keeps all of them in place.
std::string prefix_link();
std::string shell_link(std::string_view name);

bool prefix_links_lead_to(const std::string& program);
// Each link is replaced atomically, as open sessions may be using it.
Result<> write_prefix_links(const std::string& program, InstallRecord& installed);
void remove_prefix_links(InstallRecord& installed);

}  // namespace palms::agents::setup
