#include "mcp/slips.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "base/json.hpp"
#include "task/field_io.hpp"

namespace palms::mcp {
namespace {

constexpr std::ptrdiff_t blanks_of_a_filled_call = 3;

bool is_blank(const Json& value) {
  return value.is_string() ? value.get_ref<const std::string&>().empty()
                           : value.is_structured() && value.empty();
}

bool has_parameter(std::span<const Parameter> parameters, std::string_view name) {
  return std::ranges::count(parameters, name, &Parameter::name) > 0;
}

// Some models give every field a value. Their 0 then asks for nothing, as their "" does.
bool fills_every_field(const Json& arguments, std::span<const Parameter> parameters) {
  const auto blanks = std::ranges::count_if(arguments, is_blank);
  const auto is_given = [&](const Parameter& each) { return arguments.contains(each.name); };
  return blanks >= blanks_of_a_filled_call ||
         (blanks > 0 && std::ranges::all_of(parameters, is_given));
}

void rename_id(Json& arguments, std::span<const Parameter> parameters) {
  for (const std::string name : {"id", "run_id", "task_id", "ids", "run_ids", "task_ids"}) {
    if (!arguments.contains(name) || has_parameter(parameters, name)) continue;
    const bool as_list = name.ends_with('s') || !has_parameter(parameters, "id");
    const std::string meant = as_list ? "ids" : "id";
    if (!has_parameter(parameters, meant) || arguments.contains(meant)) continue;
    auto value = std::move(arguments[name]);
    arguments.erase(name);
    arguments[meant] = std::move(value);
  }
}

void drop_filler(Json& group, const task::Field& field, bool filled) {
  const std::string name(field.name());
  if (!group.is_object() || !group.contains(name)) return;
  const auto& value = group[name];
  const bool takes_no_zero = field.min > 0 || field.path == "port";
  // That `false` differs from the default, and means something only beside a deadline.
  const bool has_no_effect = name == "kill_on_timeout" && !group.contains("max_duration_ms");
  if (is_blank(value) || (value == 0 && (filled || takes_no_zero)) ||
      (filled && (has_no_effect || value == task::field_value(field, task::Contract()))))
    group.erase(name);
}

void tidy_contract(Json& arguments, bool filled) {
  for (const auto& field : task::contract_fields()) {
    const std::string name(field.name());
    const std::string group(field.group());
    // The fields of these two have names of their own, as their flags show.
    if ((group == "exit_criteria" || group == "output_policy") && arguments.contains(name) &&
        (!arguments.contains(group) || arguments[group].is_object()) &&
        !member(arguments, group).contains(name)) {
      auto value = std::move(arguments[name]);
      arguments.erase(name);
      arguments[group][name] = std::move(value);
    }
    if (group.empty()) drop_filler(arguments, field, filled);
    if (group.empty() || !arguments.contains(group)) continue;
    drop_filler(arguments[group], field, filled);
    if (is_blank(arguments[group])) arguments.erase(group);
  }
}

}  // namespace

Json as_meant(Json arguments, std::span<const Parameter> parameters, bool takes_contract) {
  // Gemini CLI adds the first to every tool. Models know the second from their shell tool.
  arguments.erase("wait_for_previous");
  arguments.erase("description");
  const bool filled = fills_every_field(arguments, parameters);
  for (const auto& parameter : parameters) {
    const std::string name(parameter.name);
    const auto& value = member(arguments, name);
    // An empty `text` types a bare newline.
    if ((is_blank(value) && name != "text") || (filled && value == 0)) arguments.erase(name);
  }
  if (takes_contract) {
    tidy_contract(arguments, filled);
  } else {
    rename_id(arguments, parameters);
  }
  return arguments;
}

}  // namespace palms::mcp
