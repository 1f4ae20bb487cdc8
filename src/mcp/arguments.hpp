// A tool's parameters, described once: its schema and the reading of its arguments follow from it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"
#include "base/time.hpp"
#include "task/fields.hpp"

namespace palms::mcp {

struct Parameter {
  std::string_view name;
  task::FieldType type;
  std::string_view description;  // short: every byte costs context
  bool required = false;
  std::string_view choices;  // for a Choice, separated by "|"
};

// A plain object with one type a property, which every client passes on to its model intact.
// With `takes_contract` the contract's fields come first.
Json input_schema(std::span<const Parameter> parameters, bool takes_contract);

// Arguments that are known to be of their parameters' types.
class Arguments {
 public:
  // Accepts the slips that a contract may have. The error names the argument and the fix.
  static Result<Arguments> read(const Json& given, std::span<const Parameter> parameters,
                                bool takes_contract);

  bool given(std::string_view name) const { return !member(values_, name).is_null(); }
  // Each gives an empty value for an argument that was left out.
  std::string text(std::string_view name) const { return text_of(values_, name); }
  std::vector<std::string> texts(std::string_view name) const { return texts_of(values_, name); }
  bool flag(std::string_view name) const { return flag_of(values_, name); }
  std::optional<std::int64_t> number(std::string_view name) const;
  std::optional<Millis> duration(std::string_view name) const;

  // The arguments that are no parameter of the tool, not checked yet.
  const Json& contract() const { return contract_; }

 private:
  Json values_ = Json::object();
  Json contract_ = Json::object();
};

}  // namespace palms::mcp
