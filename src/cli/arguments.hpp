// Reads a verb's command line. Values, operands and the command keep every byte. Flags are asked
// for by their main name, without dashes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <span>
#include "base/result.hpp"
#include "base/time.hpp"
#include "cli/arguments.hpp"
#include "cli/syntax.hpp"

namespace palms::cli {

struct Arguments {
  struct Setting {
    std::string name;
    std::string value;  // "true" or "false" for a switch
  };

  std::vector<Setting> settings;  // in the order given
  std::vector<std::string> operands;
  std::vector<std::string> command;

  // Where a flag was repeated, the last one counts.
  std::optional<std::string> value(std::string_view name) const;
  bool on(std::string_view name) const { return value(name) == "true"; }
  Result<std::optional<Millis>> duration(std::string_view name) const;
  Result<std::optional<std::int64_t>> number(std::string_view name, std::int64_t min = 0) const;

  bool json() const { return on("json"); }
};

// A time such as "10m", where a bare number is seconds. The error names the flag.
Result<Millis> duration_of(const Arguments::Setting& setting);

// `words` are those after the verb. With --help among them, the operands are not counted.
Result<Arguments> parse_arguments(std::string_view verb, const Syntax& syntax,
                                  std::span<const std::string> words);

}  // namespace palms::cli
