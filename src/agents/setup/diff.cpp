#include "agents/setup/diff.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace palms::agents::setup {
namespace {

// The keys under which PALMS writes a value. Any other may hold a secret.
constexpr std::array<std::string_view, 12> own_keys{"type",
                                                    "command",
                                                    "args",
                                                    "timeout",
                                                    "tool_timeout_sec",
                                                    "alwaysLoad",
                                                    "env_vars",
                                                    "asyncRewake",
                                                    "matcher",
                                                    "omit_tools_from",
                                                    "PALMS_CALL_LIMIT_MS",
                                                    prefix_variable};

Json without_secrets(Json value, std::string_view key) {
  if (!value.is_structured()) return std::ranges::count(own_keys, key) > 0 ? value : Json("…");
  for (const auto& item : value.items()) {
    item.value() = without_secrets(item.value(), value.is_array() ? key : item.key());
  }
  return value;
}

// A server gets a line for each of its settings; any other value has one line.
std::string side_of(const std::optional<Json>& value, const config_edit::KeyPath& path, char sign) {
  if (!value) return {};
  const auto shown = without_secrets(*value, path.back());
  if (path.back() != server_name) return fmt::format("{} {}\n", sign, dump_json(shown));
  std::string lines;
  for (const auto& [key, item] : shown.items()) {
    lines += fmt::format("{} {}: {}\n", sign, key, dump_json(item));
  }
  return lines;
}

std::string plugin_side(std::string_view text, char sign) {
  const auto program = plugin_program(text);
  if (!program) return {};
  return fmt::format("{} the PALMS plugin ({}), which calls {} hook opencode\n", sign,
                     count_of(split(trim(text), '\n').size(), "line"), shell_quote(*program));
}

}  // namespace

std::string diff_of(const ConfigFile& file, const std::string& before, const Rewrite& rewrite) {
  if (file.plugin) {
    return "@@ the whole file @@\n" + plugin_side(before, '-') + plugin_side(rewrite.text, '+');
  }
  std::string diff;
  for (const auto& [path, old_value, new_value] : rewrite.edits) {
    const bool only_tidies = !new_value && old_value->is_structured() && old_value->empty();
    if (only_tidies) continue;
    diff += fmt::format("@@ {} @@\n{}{}", config_edit::dotted(path), side_of(old_value, path, '-'),
                        side_of(new_value, path, '+'));
  }
  return diff;
}

}  // namespace palms::agents::setup
