// What must stand in each client's settings for `palms hook` to be called.
#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

namespace palms::agents::hooks {

// One hook. An event may have several.
struct Entry {
  std::string event;
  std::string matcher;                 // empty: every occurrence, and the key is left out
  std::vector<std::string> arguments;  // what follows the program
  std::chrono::seconds timeout{};      // Gemini CLI's settings take it in milliseconds
  bool async_rewake = false;
};

// The argument that makes a hook wait for a notice, to wake an idle agent.
constexpr std::string_view wake_flag = "--wake";

// Empty for a client that has no such settings. The MCP server must be named "palms".
std::vector<Entry> entries_for(std::string_view client);

// The whole plugin file for opencode, which runs `program` without a shell.
// `prefix` is the link to it beside those that are named after shells; empty where there are none.
std::string opencode_plugin(std::string_view program, std::string_view prefix);

}  // namespace palms::agents::hooks
