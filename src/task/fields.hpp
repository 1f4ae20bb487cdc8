// The one description of the contract's fields. Validation, the command line's flags, the MCP
// schema and the reference page follow from it or are tested against it.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <variant>

#include "task/contract.hpp"

namespace palms::task {

enum class FieldType {
  Text,
  Name,  // text of at most max_name_bytes
  Pattern,
  Choice,
  Flag,
  Number,
  Duration,  // milliseconds; text with a unit, such as "10m", is accepted too
  Size,      // bytes; text with a unit, such as "2G", is accepted too
  TextList,
  NumberList,
  Environment,
};

constexpr std::size_t max_name_bytes = 1024;

// Where a field's value lives. An enum is reached as its underlying byte.
using Slot =
    std::variant<std::string*, bool*, std::int64_t*, Millis*, std::optional<Millis>*,
                 unsigned char*, std::vector<std::string>*,
                 std::optional<std::vector<std::string>>*, std::vector<std::int64_t>*, EnvChanges*>;

struct Field {
  std::string_view path;  // "exit_criteria.max_duration_ms"
  FieldType type;
  Slot (*slot)(Contract&);
  std::string_view help;     // one short phrase, with the default where there is one
  std::string_view choices;  // for a Choice, separated by "|"
  std::int64_t min = 0;      // for numbers and durations
  std::int64_t max = std::int64_t{1} << 50;

  std::string_view group() const;  // "exit_criteria", or empty
  std::string_view name() const;   // "max_duration_ms"
};

std::span<const Field> contract_fields();

// The field that other tools call by this name or nearly so, such as "timeout"; else null.
const Field* field_guessed_as(std::string_view word);

}  // namespace palms::task
