// What the readers and editors of config text share.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace palms::config_edit {

enum class Syntax {
  Json,
  JsonWithComments,
  LooseJson,  // comments and trailing commas
  Toml,
};

// The keys that lead to a value. An item of a list is named by its index, in decimal.
using KeyPath = std::vector<std::string>;

KeyPath operator/(KeyPath path, std::string_view key);
KeyPath parent_path(KeyPath path);
bool is_within(const KeyPath& path, const KeyPath& outer);  // also when they are equal
std::string dotted(const KeyPath& path);

// The offset after a byte-order mark, or 0.
std::size_t text_start(std::string_view text);
std::size_t line_start(std::string_view text, std::size_t at);
// The one that the text's first line has.
std::string_view line_ending(std::string_view text);

// "line 3, column 7", counting characters from 1.
std::string place_in(std::string_view text, std::size_t at);

}  // namespace palms::config_edit
