#include "config_edit/toml_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <string>
#include <utility>

#include "base/json.hpp"
#include "base/toml.hpp"

namespace palms::config_edit {
namespace {

Json value_of_toml(const toml::node& node) {
  if (const auto* table = node.as_table()) {
    Json::object_t members;
    members.reserve(table->size());
    for (const auto& [key, value] : *table) members.emplace_back(key.str(), value_of_toml(value));
    return Json(std::move(members));
  }
  if (const auto* list = node.as_array()) {
    auto items = Json::array();
    for (const auto& item : *list) items.push_back(value_of_toml(item));
    return items;
  }
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* number = node.as_integer()) return number->get();
  if (const auto* flag = node.as_boolean()) return flag->get();
  std::ostringstream text;
  text << toml::node_view<const toml::node>(node);
  return text.str();
}

class TomlScanner {
 public:
  explicit TomlScanner(std::string_view text) : text_(text), at_(text_start(text)) {}

  std::vector<TomlStatement> statements() {
    KeyPath table;
    while (skip_blank()) {
      if (text_[at_] != '[') {
        pair(TomlStatement::Kind::Pair, table);
        continue;
      }
      const auto begin = at_;
      at_ = text_.find_first_not_of('[', at_);
      table = keys_until(']', {});
      at_ = std::min(text_.find_first_not_of(']', at_), text_.size());
      found_.push_back({TomlStatement::Kind::Header, table, 0, begin, begin, at_});
    }
    return std::move(found_);
  }

 private:
  // False at the end of the text.
  bool skip_blank() {
    for (;;) {
      at_ = text_.find_first_not_of(" \t\r\n,", at_);
      if (at_ == std::string_view::npos || text_[at_] != '#') return at_ < text_.size();
      at_ = text_.find('\n', at_);
    }
  }

  bool at_quote() const { return text_[at_] == '"' || text_[at_] == '\''; }

  void skip_string() {
    const char quote = text_[at_];
    const std::size_t width = text_.substr(at_, 3) == std::string(3, quote) ? 3 : 1;
    const auto closing = text_.substr(at_, width);
    for (at_ += width; !text_.substr(at_).starts_with(closing); ++at_) {
      if (quote == '"' && text_[at_] == '\\') ++at_;
    }
    // A multi-line string may end with quotes of its own.
    at_ = width == 1 ? at_ + 1 : std::min(text_.find_first_not_of(quote, at_), text_.size());
  }

  KeyPath keys_until(char end, KeyPath path) {
    const auto begin = at_;
    while (text_[at_] != end) at_quote() ? skip_string() : (void)++at_;
    const auto nest = toml::parse(std::string(text_.substr(begin, at_ - begin)) + "=0");
    for (const auto* table = &nest; table; table = table->cbegin()->second.as_table()) {
      path.emplace_back(table->cbegin()->first.str());
    }
    return path;
  }

  void skip_list() {
    for (std::size_t depth = 0; skip_blank();) {
      if (at_quote()) {
        skip_string();
        continue;
      }
      const char next = text_[at_++];
      if (next == '[') ++depth;
      if (next == ']' && --depth == 0) return;
    }
  }

  void skip_value(const KeyPath& path) {
    if (at_quote()) return skip_string();
    if (text_[at_] == '[') return skip_list();
    if (text_[at_] == '{') {
      for (++at_; skip_blank() && text_[at_] != '}';) pair(TomlStatement::Kind::InlinePair, path);
      ++at_;
      return;
    }
    at_ = text_.substr(0, text_.find_first_of(",}#\r\n", at_)).find_last_not_of(" \t") + 1;
  }

  void pair(TomlStatement::Kind kind, const KeyPath& table) {
    const auto begin = at_;
    const auto path = keys_until('=', table);
    at_ = text_.find_first_not_of(" \t", at_ + 1);
    const auto index = found_.size();
    found_.push_back({kind, path, table.size(), begin, at_});
    skip_value(path);
    found_[index].value_end = at_;
  }

  std::string_view text_;
  std::size_t at_;
  std::vector<TomlStatement> found_;
};

}  // namespace

Result<Json> read_toml(std::string_view text) {
  try {
    return value_of_toml(toml::parse(text));
  } catch (const toml::parse_error& error) {
    // What follows "saw" is the text itself, which may be a secret.
    const auto cause = error.description().substr(0, error.description().find(", saw "));
    const auto& place = error.source().begin;
    return fail(Errc::BadInput,
                fmt::format("line {}, column {}: {}", place.line, place.column, cause));
  }
}

std::vector<TomlStatement> toml_statements(std::string_view text) {
  return TomlScanner(text).statements();
}

}  // namespace palms::config_edit
