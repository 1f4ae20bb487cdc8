// Reads TOML: its values with toml++, and where its statements stand, which toml++ does not keep.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "base/json_fwd.hpp"
#include "base/result.hpp"
#include "config_edit/syntax.hpp"

namespace palms::config_edit {

// Dates, times and fractions become their text. The error starts with the place.
Result<Json> read_toml(std::string_view text);

struct TomlStatement {
  enum class Kind { Header, Pair, InlinePair };

  Kind kind = Kind::Pair;
  KeyPath path;           // from the root
  std::size_t depth = 0;  // how many of those keys its table supplies
  std::size_t begin = 0;
  std::size_t value_begin = 0;
  std::size_t value_end = 0;
};

// Of text that read_toml has accepted, in order. Tables inside lists are not entered.
std::vector<TomlStatement> toml_statements(std::string_view text);

}  // namespace palms::config_edit
