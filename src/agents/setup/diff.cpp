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

// Spreads a value over lines only where one line would be long.
std::string compactly(const Json& value, const std::string& margin) {
  constexpr std::size_t longest_line = 110;
  auto text = dump_json(value);
  const bool is_word_list = value.is_array() && !value.empty() && !value.front().is_structured();
  if (!value.is_structured() || is_word_list || text.size() <= longest_line) return text;
  const auto inner = margin + "  ";
  std::vector<std::string> lines;
  for (const auto& [key, item] : value.items()) {
    lines.push_back(inner + (value.is_object() ? dump_json(key) + ": " : "") +
                    compactly(item, inner));
  }
  return fmt::format("{}\n{}\n{}{}", text.front(), fmt::join(lines, ",\n"), margin, text.back());
}

std::string side_of(const std::optional<Json>& value, std::string_view key,
                    const std::string& sign) {
  return value ? sign + compactly(without_secrets(*value, key), sign) + "\n" : "";
}

std::string plugin_side(std::string_view text, char sign) {
  const auto program = plugin_program(text);
  if (!program) return {};
  return fmt::format("{}the PALMS plugin ({}), which calls {} hook opencode\n", sign,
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
    diff += fmt::format("@@ {} @@\n{}{}", dotted(path), side_of(old_value, path.back(), "-"),
                        side_of(new_value, path.back(), "+"));
  }
  return diff;
}

}  // namespace palms::agents::setup
