#include "agents/hooks/adapter.hpp"

#include <algorithm>
#include <array>

#include "base/hash.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "os/path.hpp"
#include "os/shell.hpp"
#include "shell/powershell.hpp"

namespace palms::agents::hooks {
namespace {

bool is_whole_path(std::string_view path) {
  return os::is_absolute(path) && path.find('\0') == std::string_view::npos;
}

}  // namespace

const Adapter* adapter_for(std::string_view client) {
  for (const auto* adapter : {&claude_adapter, &codex_adapter, &cursor_adapter, &gemini_adapter,
                              &opencode_adapter, &vscode_adapter}) {
    if (adapter->client == client) return adapter;
  }
  return nullptr;
}

std::optional<Event> read_common(const Json& payload, std::span<const MomentName> moments) {
  Event event{.name = text_of(payload, "hook_event_name"),
              .conversation = text_of(payload, "session_id"),
              .tool = {.call_id = text_of(payload, "tool_use_id")},
              .was_blocked = flag_of(payload, "stop_hook_active")};
  const auto known = std::ranges::find(moments, event.name, &MomentName::name);
  const auto agent = text_of(payload, "agent_id");
  if (known == moments.end() || event.conversation.empty()) return std::nullopt;
  if (!client::is_plain_id(event.conversation) || !client::is_plain_id(agent)) return std::nullopt;
  event.moment = known->moment;
  if (!agent.empty()) event.subagent = event.conversation + "/" + agent;
  if (auto folder = text_of(payload, "cwd"); is_whole_path(folder))
    event.folder = std::move(folder);
  return event;
}

std::string first_text_of(const Json& object, std::initializer_list<std::string_view> names) {
  for (const auto name : names) {
    if (auto text = text_of(object, name); !text.empty()) return text;
  }
  return {};
}

void move_into(Event& event, const std::string& folder) {
  if (folder.empty() || event.folder.empty()) return;
  if (auto whole = os::join(event.folder, folder); is_whole_path(whole))
    event.folder = std::move(whole);
}

void set_shell(Event& event, const Json& input, ShellSyntax syntax) {
  auto& tool = event.tool;
  tool.kind = Tool::Kind::Shell;
  tool.command = text_of(input, "command");
  const bool powershell = syntax == ShellSyntax::OfSystem ? os::clients_use_powershell()
                                                          : syntax == ShellSyntax::PowerShell;
  tool.script = powershell ? shell::posix_reading_of(tool.command) : tool.command;
  if (tool.call_id.empty()) tool.call_id = hash_of(tool.command);
}

void set_edit(Event& event, std::span<const std::string> paths) {
  auto& tool = event.tool;
  tool.kind = Tool::Kind::Edit;
  for (const auto& path : paths) {
    auto whole = event.folder.empty() ? path : os::join(event.folder, path);
    if (!path.empty() && is_whole_path(whole)) tool.paths.push_back(std::move(whole));
  }
  std::ranges::sort(tool.paths);
  tool.paths.erase(std::ranges::unique(tool.paths).begin(), tool.paths.end());
  if (tool.call_id.empty()) tool.call_id = hash_of(shell_join(tool.paths));
}

void set_palms_tool(Event& event, std::string_view tool, const Json& input) {
  event.tool.kind = Tool::Kind::Palms;
  event.tool.mark = {event.tool.call_id, client::digest_of_call(tool, input)};
}

std::vector<std::string> paths_in_patch(std::string_view patch) {
  constexpr std::array<std::string_view, 4> headers{
      "*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "};
  std::vector<std::string> paths;
  // A line of a file's content starts with a space, a plus or a minus.
  for (const auto line : split(patch, '\n')) {
    for (const auto header : headers) {
      if (line.starts_with(header)) paths.emplace_back(trim(line.substr(header.size())));
    }
  }
  return paths;
}

}  // namespace palms::agents::hooks
