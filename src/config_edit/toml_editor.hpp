// Changes one value in valid TOML text, whether headers, dotted keys or inline tables hold it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/json_fwd.hpp"
#include "config_edit/syntax.hpp"

namespace palms::config_edit {

// Where the value at `path` starts, or else the last one on the way there.
std::size_t toml_offset(std::string_view text, const KeyPath& path);

// Replaces the value or adds it. A new table goes to the end, unless its parent is inline.
std::string toml_with(std::string text, const KeyPath& path, const Json& value);

// Comments on lines of their own stay.
std::string toml_without(std::string text, const KeyPath& path);

}  // namespace palms::config_edit
