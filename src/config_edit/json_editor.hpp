// Changes one value in valid JSON text, in the text's own style, and no other byte but a comma.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/json_fwd.hpp"
#include "config_edit/syntax.hpp"

namespace palms::config_edit {

// Where the value at `path` starts, or else the last one on the way there.
std::size_t json_offset(std::string_view text, const KeyPath& path);

// Whether the object or list at `path` holds nothing, not even a comment.
bool json_is_bare(std::string_view text, const KeyPath& path);

// Replaces the value, or adds it after its last sibling. Its parent must exist.
std::string json_with(std::string text, const KeyPath& path, const Json& value);

// The value must exist. Comments around it stay.
std::string json_without(std::string text, const KeyPath& path);

}  // namespace palms::config_edit
