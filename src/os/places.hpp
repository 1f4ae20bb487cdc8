// Where other programs keep a user's files on this system, and how agent clients start commands.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace palms::os {

// XDG_CONFIG_HOME or ~/.config, which some tools use on every system.
std::string xdg_config_folder();
// Where desktop applications such as VS Code keep their settings.
std::string application_settings_folder();
// For files that must last, unlike those of a cache.
std::string user_data_folder();

// "palms", with the ending that a program needs here.
std::string_view program_file_name();

// Whether clients' shells are this system's own bash or zsh, which a link can stand in for.
bool supports_shell_prefix();

// A line for the shell in which clients run their hooks. Every word stays text.
std::string hook_command(const std::string& program, std::span<const std::string> arguments);

}  // namespace palms::os
