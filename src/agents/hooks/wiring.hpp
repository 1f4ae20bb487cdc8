// What must stand in each client's settings for `palms hook` to be called.
#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

namespace palms::agents::hooks {

// One hook in the layout that Claude Code, Codex and Gemini CLI share. An event may have several.
struct Entry {
  std::string event;
  std::string matcher;                 // empty: every occurrence, and the key is left out
  std::vector<std::string> arguments;  // what follows the program
  std::chrono::seconds timeout{};      // Gemini CLI's settings take it in milliseconds
  bool async_rewake = false;
};

// The argument that makes a hook wait for a notice, to wake an idle agent.
constexpr std::string_view wake_flag = "--wake";

// For "claude", "codex" or "gemini"; empty for any other. The MCP server must be named "palms".
std::vector<Entry> entries_for(std::string_view client);

// The whole plugin file for opencode, which runs `program` without a shell.
std::string opencode_plugin(std::string_view program);

}  // namespace palms::agents::hooks
