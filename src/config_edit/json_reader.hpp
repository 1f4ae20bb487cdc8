// Reads JSON as the clients do, in time linear in its length.
//
// base/json cannot serve here: a client's config or a hook's payload may have far more members than
// it allows, comments, and half a surrogate pair where JavaScript has cut a string.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_fwd.hpp"
#include "base/result.hpp"
#include "config_edit/syntax.hpp"

namespace palms::config_edit {

constexpr std::size_t max_config_depth = 200;

// Text without a value is an empty object. A repeated key is kept twice. The error starts with
// the place, and quotes nothing of the text.
Result<Json> read_json(std::string_view text, Syntax syntax);

// With spaces in place of its comments and trailing commas, so that every place stays the same.
std::string as_strict_json(std::string text);

// The rest take text that read_json has accepted.

// A member of an object, or an item of a list with its index as the key.
struct JsonItem {
  std::string key;
  std::size_t begin = 0;
  std::size_t value_begin = 0;
  std::size_t value_end = 0;
  std::optional<std::size_t> comma;  // after it
};

struct JsonContainer {
  std::size_t open = 0;
  std::size_t close = 0;
  std::vector<JsonItem> items;
};

// Where the value starts; the length of the text when it has none.
std::size_t json_root(std::string_view text);
JsonContainer json_container(std::string_view text, std::size_t open);

}  // namespace palms::config_edit
