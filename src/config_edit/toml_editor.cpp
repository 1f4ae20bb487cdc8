#include "config_edit/toml_editor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "base/json.hpp"
#include "config_edit/toml_reader.hpp"

namespace palms::config_edit {
namespace {

using StatementKind = TomlStatement::Kind;

// PALMS's own keys need no quotes, and JSON's strings are TOML's too.
std::string toml_text_of(const Json& value) {
  if (!value.is_structured()) return dump_json(value);
  std::vector<std::string> parts;
  for (const auto& [key, item] : value.items()) {
    parts.push_back((value.is_object() ? key + " = " : "") + toml_text_of(item));
  }
  const auto inside = fmt::format("{}", fmt::join(parts, ", "));
  return value.is_object() ? "{ " + inside + " }" : "[" + inside + "]";
}

std::string toml_pair(const KeyPath& path, std::size_t depth, const Json& value) {
  const KeyPath keys(path.begin() + static_cast<std::ptrdiff_t>(depth), path.end());
  return dotted(keys) + " = " + toml_text_of(value);
}

// The last statement that `wanted` accepts.
template <typename Wanted>
const TomlStatement* last_statement(const std::vector<TomlStatement>& all, const Wanted& wanted) {
  const auto found = std::find_if(all.rbegin(), all.rend(), wanted);
  return found == all.rend() ? nullptr : &*found;
}

// Lets `edit` count on a newline after every line, and leaves the text's end as it was.
template <typename Edit>
std::string with_whole_lines(std::string text, const Edit& edit) {
  const std::string newline(line_ending(text));
  const bool open_ended = text.size() > text_start(text) && !text.ends_with('\n');
  if (open_ended) text += newline;
  edit(text, newline);
  if (open_ended && text.ends_with(newline)) text.resize(text.size() - newline.size());
  return text;
}

void add_inline(std::string& text, const TomlStatement& table, const std::string& pair) {
  const auto at = text.find_last_not_of(" \t", table.value_end - 2) + 1;
  text.insert(at, (at == table.value_begin + 1 ? "" : ", ") + pair);
}

void add_table(std::string& text, const std::string& newline, const KeyPath& path,
               const Json& table) {
  if (text.size() > text_start(text)) text += newline;
  text += "[" + dotted(path) + "]" + newline;
  for (const auto& [key, value] : table.items()) text += toml_pair({key}, 0, value) + newline;
}

// A list that only gains items at its front keeps the rest of its text.
std::string rewritten(const std::string& old_text, const Json& value) {
  const auto old = member(read_toml("x = " + old_text).value_or(Json()), "x");
  const bool says_something = !old.empty() || old_text.find('#') != std::string::npos;
  const bool grows = old.is_array() && value.is_array() && says_something &&
                     old.size() < value.size() &&
                     std::equal(old.rbegin(), old.rend(), value.rbegin());
  if (!grows) return toml_text_of(value);
  auto added = toml_text_of(Json(value.begin(), value.end() - std::ssize(old)));
  added.back() = ',';
  return added + (old_text[1] == '"' ? " " : "") + old_text.substr(1);
}

void put_value(std::string& text, const std::string& newline, const KeyPath& path,
               const Json& value) {
  const auto all = toml_statements(text);
  const auto* holder = last_statement(all, [&](const TomlStatement& statement) {
    return statement.kind != StatementKind::Header && is_within(path, statement.path);
  });
  if (holder && holder->path == path) {
    const auto size = holder->value_end - holder->value_begin;
    text.replace(holder->value_begin, size,
                 rewritten(text.substr(holder->value_begin, size), value));
    return;
  }
  if (holder) return add_inline(text, *holder, toml_pair(path, holder->path.size(), value));
  if (value.is_object()) return add_table(text, newline, path, value);

  const auto parent = parent_path(path);
  const auto* sibling = last_statement(all, [&](const TomlStatement& statement) {
    if (statement.kind == StatementKind::Header) return statement.path == parent;
    return statement.kind == StatementKind::Pair && is_within(statement.path, parent) &&
           statement.depth <= parent.size();
  });
  if (!sibling) return add_table(text, newline, parent, {{path.back(), value}});
  const auto depth = sibling->kind == StatementKind::Header ? parent.size() : sibling->depth;
  const auto margin = line_start(text, sibling->begin);
  text.insert(
      text.find('\n', sibling->value_end) + 1,
      text.substr(margin, sibling->begin - margin) + toml_pair(path, depth, value) + newline);
}

void cut_inline(std::string& text, const TomlStatement& pair) {
  auto begin = pair.begin;
  auto end = pair.value_end;
  const auto before = text.find_last_not_of(" \t", begin - 1);
  const auto after = text.find_first_not_of(" \t", end);
  if (text[before] == ',') {
    begin = before;
  } else if (text[after] == ',') {
    end = text.find_first_not_of(" \t", after + 1);
  }
  text.erase(begin, end - begin);
}

// A header takes the empty line above it along.
void cut_statement(std::string& text, const TomlStatement& statement) {
  if (statement.kind == StatementKind::InlinePair) return cut_inline(text, statement);
  auto begin = line_start(text, statement.begin);
  if (statement.kind == StatementKind::Header) {
    const auto above = std::string_view(text).substr(0, begin);
    if (above.ends_with("\n\n")) begin -= 1;
    if (above.ends_with("\n\r\n")) begin -= 2;
  }
  text.erase(begin, text.find('\n', statement.value_end) + 1 - begin);
}

}  // namespace

std::size_t toml_offset(std::string_view text, const KeyPath& path) {
  auto at = text_start(text);
  for (const auto& statement : toml_statements(text)) {
    if (is_within(statement.path, path)) return statement.value_begin;
    if (is_within(path, statement.path)) at = statement.value_begin;
  }
  return at;
}

std::string toml_with(std::string text, const KeyPath& path, const Json& value) {
  return with_whole_lines(std::move(text), [&](std::string& lines, const std::string& newline) {
    put_value(lines, newline, path, value);
  });
}

std::string toml_without(std::string text, const KeyPath& path) {
  return with_whole_lines(std::move(text), [&](std::string& lines, const std::string&) {
    auto doomed = toml_statements(lines);
    // A pair inside a doomed inline table goes with that table.
    std::erase_if(doomed, [&](const TomlStatement& statement) {
      return !is_within(statement.path, path) ||
             (statement.kind == StatementKind::InlinePair && statement.depth >= path.size());
    });
    std::for_each(doomed.rbegin(), doomed.rend(),
                  [&](const TomlStatement& statement) { cut_statement(lines, statement); });
  });
}

}  // namespace palms::config_edit
