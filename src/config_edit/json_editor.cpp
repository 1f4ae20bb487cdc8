#include "config_edit/json_editor.hpp"

#include <algorithm>
#include <optional>

#include "base/json.hpp"
#include "base/text.hpp"
#include "config_edit/json_reader.hpp"

namespace palms::config_edit {
namespace {

// How new text is laid out.
struct JsonLayout {
  std::optional<std::string> indent;  // of the new item; without one, it gets no line of its own
  std::string step;
  std::string newline;
};

// The last of that name, which is the one that a client reads.
const JsonItem* item_named(const JsonContainer& container, std::string_view key) {
  const auto& items = container.items;
  const auto found = std::ranges::find(items.rbegin(), items.rend(), key, &JsonItem::key);
  return found == items.rend() ? nullptr : &*found;
}

std::string indent_of_line(std::string_view text, std::size_t at) {
  const auto begin = line_start(text, at);
  return std::string(text.substr(begin, text.find_first_not_of(" \t", begin) - begin));
}

std::optional<std::string> indent_if_first(std::string_view text, std::size_t at) {
  auto indent = indent_of_line(text, at);
  if (line_start(text, at) + indent.size() != at) return std::nullopt;
  return indent;
}

JsonLayout layout_in(std::string_view text, const JsonContainer& container) {
  const auto root = json_container(text, json_root(text));
  auto step = root.items.empty() ? "  " : indent_if_first(text, root.items.front().begin);
  const auto margin = indent_of_line(text, root.open);
  if (step && !root.items.empty() && step->starts_with(margin)) step->erase(0, margin.size());
  JsonLayout layout{.step = step.value_or("  "), .newline = std::string(line_ending(text))};
  if (!container.items.empty()) {
    layout.indent = indent_if_first(text, container.items.back().begin);
  } else if (step) {
    layout.indent = indent_of_line(text, container.open) + *step;
  }
  return layout;
}

std::string laid_out(const Json& value, const JsonLayout& layout) {
  if (!layout.indent) return dump_json(value);
  const auto plain = dump_json(value, 1);
  std::string text;
  for (const auto line : split(plain, '\n')) {
    if (!text.empty()) text += layout.newline + *layout.indent;
    const auto depth = line.find_first_not_of(' ');
    for (std::size_t i = 0; i < depth; ++i) text += layout.step;
    text += line.substr(depth);
  }
  return text;
}

// The end of the line, when only comments follow `at` on it.
std::optional<std::size_t> end_of_quiet_line(std::string_view text, std::size_t at) {
  for (;;) {
    at = text.find_first_not_of(" \t", at);
    const auto rest = text.substr(at);
    if (rest.starts_with("//")) return text.find_first_of("\r\n", at);
    if (rest.starts_with('\r') || rest.starts_with('\n')) return at;
    if (!rest.starts_with("/*")) return std::nullopt;
    at = text.find("*/", at + 2) + 2;
  }
}

void add_item(std::string& text, const JsonContainer& container, std::string item,
              const JsonLayout& layout) {
  const auto* last = container.items.empty() ? nullptr : &container.items.back();
  auto at = container.open + 1;
  if (last) at = last->comma ? *last->comma + 1 : last->value_end;
  if (last && last->comma) item += ',';
  if (layout.indent) {
    item.insert(0, layout.newline + *layout.indent);
    const auto line_end = end_of_quiet_line(text, at);
    if (!last && !line_end) item += layout.newline + indent_of_line(text, container.open);
    at = line_end.value_or(at);
  }
  text.insert(at, item);
  if (last && !last->comma) text.insert(last->value_end, ",");
}

std::string_view inside_of(std::string_view text, const JsonContainer& container) {
  return text.substr(container.open + 1, container.close - container.open - 1);
}

// Takes the item's line with it, when it has that to itself.
void cut_item(std::string& text, std::size_t begin, std::size_t end) {
  const auto after = text.find_first_not_of(" \t", end);
  if (indent_if_first(text, begin) && (text[after] == '\r' || text[after] == '\n')) {
    begin = line_start(text, begin) - 1;
    if (text[begin] == '\n' && text[begin - 1] == '\r') --begin;
  }
  text.erase(begin, end - begin);
}

}  // namespace

std::size_t json_offset(std::string_view text, const KeyPath& path) {
  auto at = json_root(text);
  for (const auto& key : path) {
    if (at == text.size() || (text[at] != '{' && text[at] != '[')) break;
    const auto container = json_container(text, at);
    const auto* item = item_named(container, key);
    if (!item) break;
    at = item->value_begin;
  }
  return at;
}

bool json_is_bare(std::string_view text, const KeyPath& path) {
  return trim(inside_of(text, json_container(text, json_offset(text, path)))).empty();
}

std::string json_with(std::string text, const KeyPath& path, const Json& value) {
  if (json_root(text) == text.size()) {
    const std::string newline(line_ending(text));
    if (line_start(text, text.size()) != text.size()) text += newline;
    text += "{}" + newline;
  }
  const auto container = json_container(text, json_offset(text, parent_path(path)));
  auto layout = layout_in(text, container);
  if (const auto* item = item_named(container, path.back())) {
    layout.indent = indent_if_first(text, item->begin);
    return text.replace(item->value_begin, item->value_end - item->value_begin,
                        laid_out(value, layout));
  }
  std::string item;
  if (text[container.open] == '{') item = dump_json(path.back()) + (layout.indent ? ": " : ":");
  add_item(text, container, item + laid_out(value, layout), layout);
  return text;
}

std::string json_without(std::string text, const KeyPath& path) {
  const auto container = json_container(text, json_offset(text, parent_path(path)));
  const auto* item = item_named(container, path.back());
  if (item->comma) text.erase(*item->comma, 1);
  cut_item(text, item->begin, item->value_end);
  if (!item->comma && item != container.items.data()) text.erase(*(item - 1)->comma, 1);
  if (container.items.size() == 1) {
    const auto inside = inside_of(text, json_container(text, container.open));
    if (trim(inside).empty()) text.erase(container.open + 1, inside.size());
  }
  return text;
}

}  // namespace palms::config_edit
