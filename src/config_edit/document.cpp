#include "config_edit/document.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "config_edit/json_editor.hpp"
#include "config_edit/json_reader.hpp"
#include "config_edit/toml_editor.hpp"
#include "config_edit/toml_reader.hpp"

namespace palms::config_edit {
namespace {

Result<Json> read_values(std::string_view text, Syntax syntax) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    return fail(Errc::BadInput, "line 1, column 1: it is saved as UTF-16, and must be UTF-8");
  }
  return syntax == Syntax::Toml ? read_toml(text) : read_json(text, syntax);
}

const Json::object_t& members_of(const Json& object) {
  return object.get_ref<const Json::object_t&>();
}

template <typename Value>
Value* value_at(Value& root, const KeyPath& path) {
  auto* value = &root;
  for (const auto& key : path) {
    std::size_t index = value->size();
    std::from_chars(key.data(), key.data() + key.size(), index);
    if (value->is_array() && index < value->size()) {
      value = &(*value)[index];
    } else if (const auto found = value->find(key); found != value->end()) {
      value = &*found;
    } else {
      return nullptr;
    }
  }
  return value;
}

// TOML's tables come sorted, so the order of members cannot count.
bool same_values(const Json& left, const Json& right) {
  if (!left.is_structured() || left.type() != right.type()) return left == right;
  if (left.size() != right.size()) return false;
  if (left.is_array()) return std::equal(left.begin(), left.end(), right.begin(), same_values);
  auto other = members_of(right).begin();
  for (const auto& [key, value] : members_of(left)) {
    const auto match = other->first == key ? other : members_of(right).find(key);
    if (match == members_of(right).end() || !same_values(value, match->second)) return false;
    ++other;
  }
  return true;
}

// The same edit, made at the first key that `root` lacks.
Edit with_missing_parents(const Json& root, Edit edit) {
  while (!value_at(root, parent_path(edit.path))) {
    edit.after.emplace(Json::object({{edit.path.back(), *edit.after}}));
    edit.path.pop_back();
  }
  return edit;
}

void apply_edit(Json& root, const Edit& edit) {
  auto& parent = *value_at(root, parent_path(edit.path));
  const auto& key = edit.path.back();
  if (edit.after) {
    (parent.is_array() ? parent[std::stoul(key)] : parent[key]) = *edit.after;
  } else if (parent.is_array()) {
    parent.erase(std::stoul(key));
  } else {
    parent.erase(key);
  }
}

}  // namespace

Document::Document(std::string name, std::string text, Syntax syntax, Json root)
    : name_(std::move(name)), text_(std::move(text)), syntax_(syntax), root_(std::move(root)) {}

Result<Document> Document::parse(std::string name, std::string text, Syntax syntax) {
  auto root = read_values(text, syntax);
  if (!root) return fail(Errc::BadInput, fmt::format("{}, {}", name, root.error().message));
  Document document(std::move(name), std::move(text), syntax, std::move(*root));
  PALMS_TRY(document.require({}, Json::value_t::object));
  return document;
}

const Json& Document::at(const KeyPath& path) const {
  static const Json absent;
  const auto* value = value_at(root_, path);
  return value ? *value : absent;
}

bool Document::has(const KeyPath& path) const {
  return value_at(root_, path) != nullptr;
}

Result<> Document::require(const KeyPath& path, Json::value_t type) const {
  if (!path.empty()) PALMS_TRY(require(parent_path(path), Json::value_t::object));
  if (!has(path)) return {};
  const auto name = path.empty() ? "the whole file" : '"' + dotted(path) + '"';
  const auto is_last_key = [&](const auto& member) { return member.first == path.back(); };
  if (!path.empty() && std::ranges::count_if(members_of(at(parent_path(path))), is_last_key) > 1) {
    return fail(fault(path, name + " is there twice"));
  }
  if (at(path).type() == type) return {};
  std::string_view wanted = syntax_ == Syntax::Toml ? "a table" : "an object";
  if (type != Json::value_t::object) wanted = type == Json::value_t::array ? "a list" : "a string";
  return fail(fault(path, fmt::format("{} must be {}", name, wanted)));
}

Error Document::fault(const KeyPath& path, std::string_view cause, Errc code) const {
  const auto offset = syntax_ == Syntax::Toml ? toml_offset(text_, path) : json_offset(text_, path);
  return {code, fmt::format("{}, {}: {}", name_, place_in(text_, offset), cause)};
}

Result<> Document::set(const KeyPath& path, const Json& value) {
  if (has(path) && same_values(at(path), value)) return {};
  Edit edit{path, {}, std::optional<Json>(std::in_place, value)};
  if (has(path)) edit.before.emplace(at(path));
  if (syntax_ == Syntax::Toml) return adopt(toml_with(text_, path, value), std::move(edit));
  const auto whole = with_missing_parents(root_, edit);
  return adopt(json_with(text_, whole.path, *whole.after), std::move(edit));
}

Result<> Document::erase(const KeyPath& path) {
  if (!has(path)) return {};
  return adopt(syntax_ == Syntax::Toml ? toml_without(text_, path) : json_without(text_, path),
               {path, std::optional<Json>(std::in_place, at(path)), {}});
}

bool Document::is_bare(const KeyPath& path) const {
  return syntax_ != Syntax::Toml && at(path).is_structured() && at(path).empty() &&
         json_is_bare(text_, path);
}

Result<> Document::adopt(std::string text, Edit edit) {
  auto actual = read_values(text, syntax_);
  auto expected = root_;
  apply_edit(expected, with_missing_parents(root_, edit));
  // A TOML table that only its members implied goes with the last of them.
  for (auto path = parent_path(edit.path); actual && !path.empty(); path.pop_back()) {
    if (syntax_ == Syntax::Toml && value_at(expected, path)->empty() && !value_at(*actual, path)) {
      apply_edit(expected, {path});
    }
  }
  if (!actual || !same_values(expected, *actual)) {
    return fail(fault(edit.path, fmt::format("\"{}\" is written in a way that cannot be changed "
                                             "without changing more",
                                             dotted(edit.path))));
  }
  text_ = std::move(text);
  root_ = std::move(*actual);
  edits_.push_back(std::move(edit));
  return {};
}

}  // namespace palms::config_edit
