#include "agents/setup/hook_entries.hpp"

#include <algorithm>
#include <utility>

#include "agents/hooks/wiring.hpp"
#include "agents/setup/program.hpp"
#include "base/text.hpp"
#include "os/places.hpp"

namespace palms::agents::setup {
using config_edit::operator/;

namespace {

// The words of one simple command; none for anything more, which is then the user's own.
std::vector<std::string> words_of_hook(std::string_view command) {
  std::vector<std::string> words(1);
  char quote = 0;
  for (std::size_t i = 0; i < command.size(); ++i) {
    const char letter = command[i];
    if (letter == '\\' && quote != '\'' && i + 1 < command.size()) {
      words.back() += command[++i];
    } else if (quote != 0 ? letter == quote : letter == '\'' || letter == '"') {
      quote = quote == 0 ? letter : '\0';
    } else if (quote == 0 &&
               std::string_view(";&|<>()`\n").find(letter) != std::string_view::npos) {
      return {};
    } else if (quote != 0 || letter != ' ') {
      words.back() += letter;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  return words;
}

// Calls `use` with the path of each item, if there is a list at `path`.
template <typename Use>
void each_index(const config_edit::Document& config, const config_edit::KeyPath& path,
                const Use& use) {
  const auto& list = config.at(path);
  for (std::size_t i = 0; list.is_array() && i < list.size(); ++i) use(path / std::to_string(i));
}

config_edit::KeyPath group_of(const ConfiguredHook& hook) {
  return config_edit::parent_path(config_edit::parent_path(hook.path));
}

Json handler_for(const hooks::Entry& entry, const ConfigFile& file, const std::string& program) {
  Json handler{{"type", "command"},
               {"command", os::hook_command(program, entry.arguments)},
               {"timeout", entry.timeout / file.hook_timeout_unit}};
  if (entry.async_rewake) handler["asyncRewake"] = true;
  return handler;
}

Result<> drop_hook(config_edit::Document& config, const ConfiguredHook& hook) {
  PALMS_TRY(config.require({"hooks", hook.event()}, Json::value_t::array));
  if (!hook.is_in_group()) return config.erase(hook.path);
  const bool alone = config.at(config_edit::parent_path(hook.path)).size() == 1;
  return config.erase(alone ? group_of(hook) : hook.path);
}

Result<> append_hook(config_edit::Document& config, const ConfigFile& file,
                     const hooks::Entry& entry, const Json& handler) {
  auto group = Json::object();
  if (!entry.matcher.empty()) group["matcher"] = entry.matcher;
  group["hooks"] = Json::array({handler});
  if (!file.groups_hooks) group = handler;
  const config_edit::KeyPath list{"hooks", entry.event};
  if (!config.has(list)) return config.set(list, Json::array({group}));
  return config.set(list / std::to_string(config.at(list).size()), group);
}

}  // namespace

std::vector<ConfiguredHook> configured_hooks(const config_edit::Document& config,
                                             const ConfigFile& file) {
  std::vector<ConfiguredHook> found;
  const auto consider = [&](const config_edit::KeyPath& path) {
    auto command = text_of(config.at(path), "command");
    const auto words = words_of_hook(trim(command));
    if (words.size() >= 3 && is_palms(words[0]) && words[1] == "hook" &&
        words[2] == file.hooks_of) {
      found.push_back({path, std::move(command), words[0], {words.begin() + 1, words.end()}});
    }
  };
  if (!config.at({"hooks"}).is_object()) return found;
  for (const auto& event : config.at({"hooks"}).items()) {
    each_index(config, {"hooks", event.key()}, [&](const config_edit::KeyPath& group) {
      if (!file.groups_hooks) consider(group);
      each_index(config, group / "hooks", consider);
    });
  }
  return found;
}

Result<> put_hooks(config_edit::Document& config, const ConfigFile& file,
                   const std::string& program) {
  auto missing = hooks::entries_for(file.hooks_of);
  for (const auto& entry : missing) {
    PALMS_TRY(config.require({"hooks", entry.event}, Json::value_t::array));
  }
  if (file.hooks_version != 0 && !config.has({"version"}))
    PALMS_TRY(config.set({"version"}, file.hooks_version));
  // From the last, so that dropping one moves none that is still to come.
  for (auto present = configured_hooks(config, file); !present.empty(); present.pop_back()) {
    const auto& hook = present.back();
    const auto entry = std::ranges::find_if(missing, [&](const hooks::Entry& candidate) {
      return candidate.event == hook.event() && candidate.arguments == hook.arguments &&
             candidate.matcher ==
                 text_of(config.at(hook.is_in_group() ? group_of(hook) : hook.path), "matcher");
    });
    if (entry == missing.end()) {
      PALMS_TRY(drop_hook(config, hook));
      continue;
    }
    const auto handler = handler_for(*entry, file, program);
    for (const auto& [key, value] : handler.items()) PALMS_TRY(config.set(hook.path / key, value));
    missing.erase(entry);
  }
  for (const auto& entry : missing) {
    PALMS_TRY(append_hook(config, file, entry, handler_for(entry, file, program)));
  }
  return {};
}

Result<> take_hooks(config_edit::Document& config, const ConfigFile& file) {
  for (auto present = configured_hooks(config, file); !present.empty(); present.pop_back()) {
    PALMS_TRY(drop_hook(config, present.back()));
  }
  return {};
}

}  // namespace palms::agents::setup
