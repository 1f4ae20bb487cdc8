// Translates between one client's hooks and the neutral event and answer. No adapter has a way to
// grant a permission or to change a tool's input.
#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "agents/hooks/event.hpp"
#include "base/json_fwd.hpp"

namespace palms::agents::hooks {

// How an idle agent can be made to take another turn.
enum class Waking { None, ByRewakeHook, ByCodexQueue, ByPlugin };

struct Adapter {
  std::string_view client;
  // None for a payload that is not this client's, and for an event that PALMS has no use for.
  std::optional<Event> (*read)(const Json& payload);
  Json (*write)(const Event& event, const Answer& answer);
  Waking waking = Waking::None;
  std::string_view no_answer;  // for a client that takes an empty output for a broken hook
};

extern const Adapter claude_adapter;
extern const Adapter codex_adapter;
extern const Adapter cursor_adapter;
extern const Adapter gemini_adapter;
extern const Adapter opencode_adapter;
extern const Adapter vscode_adapter;

// Null for an unknown client.
const Adapter* adapter_for(std::string_view client);

// What adapters share.

struct MomentName {
  std::string_view name;
  Moment moment;
};

// The members that all clients name alike. The subagent is "CONVERSATION/AGENT".
std::optional<Event> read_common(const Json& payload, std::span<const MomentName> moments);

// The first of those members that has a text.
std::string first_text_of(const Json& object, std::initializer_list<std::string_view> names);

// For a call that names a folder of its own, which may be relative or empty.
void move_into(Event& event, const std::string& folder);

enum class ShellSyntax { OfSystem, Posix, PowerShell };
void set_shell(Event& event, const Json& input, ShellSyntax syntax = ShellSyntax::OfSystem);
// Each path may be relative to the event's folder.
void set_edit(Event& event, std::span<const std::string> paths);
// `tool` is without the client's prefix.
void set_palms_tool(Event& event, std::string_view tool, const Json& input);

// The files that a patch in the form of apply_patch adds, changes, removes or moves to.
std::vector<std::string> paths_in_patch(std::string_view patch);

// The output of Claude Code's hooks, which Codex takes too.
Json write_for_claude(const Event& event, const Answer& answer);

}  // namespace palms::agents::hooks
