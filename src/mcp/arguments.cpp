#include "mcp/arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "mcp/slips.hpp"
#include "os/path.hpp"
#include "os/shell.hpp"
#include "task/values.hpp"

namespace palms::mcp {
namespace {

using task::FieldType;

constexpr std::int64_t largest_argument = std::int64_t{1} << 40;

constexpr std::pair<std::string_view, std::string_view> group_descriptions[] = {
    {"ready", "marks a server, and returns once it is ready"},
    {"retry", "run again after a failure"},
    {"notify", "hear of lines while it runs"},
    {"exit_criteria", "what done means, and limits"},
    {"output_policy", "how much output to return and keep"},
    {"guard", "protects edits from this run's writes"}};

Json property_of(FieldType type, std::string_view description, std::string_view choices) {
  const auto of_type = [](const char* name) { return Json{{"type", name}}; };
  auto property = of_type("string");
  switch (type) {
    case FieldType::Text:
    case FieldType::Name:
    case FieldType::Size:
    case FieldType::Pattern: break;
    case FieldType::Choice: property["enum"] = split(choices, '|'); break;
    case FieldType::Flag: property = of_type("boolean"); break;
    case FieldType::Number:
    case FieldType::Duration: property = of_type("integer"); break;
    case FieldType::TextList: property = {{"type", "array"}, {"items", of_type("string")}}; break;
    case FieldType::NumberList:
      property = {{"type", "array"}, {"items", of_type("integer")}};
      break;
    case FieldType::Environment:
      property = {{"type", "object"}, {"additionalProperties", of_type("string")}};
      break;
  }
  if (!description.empty()) property["description"] = description;
  return property;
}

void add_contract_fields(Json& schema) {
  for (const auto& field : task::contract_fields()) {
    auto& group = field.group().empty() ? schema : schema["properties"][std::string(field.group())];
    group["type"] = "object";
    for (const auto& [name, description] : group_descriptions) {
      if (name == field.group()) group["description"] = description;
    }
    group["properties"][std::string(field.name())] =
        property_of(field.type, field.help, field.choices);
  }
  const auto shell = os::shell_arguments({}, false, "exit", os::environment()).front();
  schema["properties"]["script"]["description"] =
      fmt::format("a command line for {}, in place of command", os::file_name_of(shell));
}

Result<Json> read_choice(const Json& value, std::string_view choices) {
  const auto text = task::read_text(value);
  const auto words = split(choices, '|');
  if (text && std::ranges::find(words, *text) != words.end()) return Json(*text);
  return fail(Errc::BadInput, fmt::format("must be one of {}, not {}", fmt::join(words, ", "),
                                          clip(dump_json(value), 60)));
}

Result<Json> read_argument(const Parameter& parameter, const Json& value) {
  const auto as_json = [](const auto& read) { return Json(read); };
  switch (parameter.type) {
    case FieldType::Choice: return read_choice(value, parameter.choices);
    case FieldType::Flag: return task::read_flag(value).map(as_json);
    case FieldType::Number: return task::read_number(value, 0, largest_argument).map(as_json);
    case FieldType::Duration:
      return task::read_duration(value, 0, largest_argument).map([](Millis time) {
        return Json(time.count());
      });
    case FieldType::TextList: return task::read_texts(value).map(as_json);
    default: return task::read_text(value).map(as_json);
  }
}

// The parameter that `key` was meant to be. Empty when it is near to none, or nearer to a field of
// the contract.
std::string_view meant_parameter(const std::string& key, std::span<const Parameter> parameters,
                                 bool takes_contract) {
  std::vector<std::string_view> names;
  if (takes_contract) {
    for (const auto& field : task::contract_fields())
      names.push_back(field.group().empty() ? field.name() : field.group());
    if (std::ranges::find(names, key) != names.end()) return {};
  }
  for (const auto& parameter : parameters) names.push_back(parameter.name);
  const auto word = lower_ascii(clip(key, 80));
  const bool means_wait = word == "wait" || (!takes_contract && word.starts_with("timeout"));
  const auto best = means_wait ? "wait_ms" : nearest(word, names);
  const bool is_parameter = std::ranges::count(parameters, best, &Parameter::name) > 0;
  return is_parameter && (means_wait || is_slip_for(word, best)) ? best : "";
}

Error unknown_argument(const std::string& key, std::string_view meant,
                       std::span<const Parameter> parameters) {
  std::vector<std::string_view> names;
  for (const auto& parameter : parameters) names.push_back(parameter.name);
  return {Errc::BadInput,
          fmt::format(R"(unknown argument "{}"; {})", one_line(key, 80),
                      meant.empty() ? fmt::format("the arguments are {}", fmt::join(names, ", "))
                                    : fmt::format(R"(the nearest known one is "{}")", meant))};
}

}  // namespace

Json input_schema(std::span<const Parameter> parameters, bool takes_contract) {
  Json schema{{"type", "object"}, {"properties", Json::object()}};
  if (takes_contract) add_contract_fields(schema);
  for (const auto& parameter : parameters) {
    schema["properties"][std::string(parameter.name)] =
        property_of(parameter.type, parameter.description, parameter.choices);
    if (parameter.required) schema["required"].push_back(parameter.name);
  }
  return schema;
}

Result<Arguments> Arguments::read(const Json& given, std::span<const Parameter> parameters,
                                  bool takes_contract) {
  auto object = given.is_null() ? Json::object() : task::read_object(given);
  if (!object) return fail(Errc::BadInput, "the arguments " + object.error().message);
  *object = as_meant(std::move(*object), parameters, takes_contract);
  Arguments arguments;
  for (auto& [key, value] : object->get_ref<Json::object_t&>()) {
    const auto parameter = std::ranges::find(parameters, key, &Parameter::name);
    if (parameter != parameters.end()) {
      if (value.is_null()) continue;
      auto read = read_argument(*parameter, value);
      if (!read) return fail(Errc::BadInput, fmt::format("{} {}", key, read.error().message));
      arguments.values_[key] = std::move(*read);
    } else if (const auto meant = meant_parameter(key, parameters, takes_contract);
               meant.empty() && takes_contract) {
      arguments.contract_[key] = std::move(value);
    } else {
      return fail(unknown_argument(key, meant, parameters));
    }
  }
  for (const auto& parameter : parameters) {
    if (parameter.required && member(arguments.values_, parameter.name).empty()) {
      return fail(Errc::BadInput, fmt::format("{} is required", parameter.name));
    }
  }
  return arguments;
}

std::optional<std::int64_t> Arguments::number(std::string_view name) const {
  if (member(values_, name).is_null()) return std::nullopt;
  return number_of(values_, name);
}

std::optional<Millis> Arguments::duration(std::string_view name) const {
  const auto count = number(name);
  return count ? std::optional(Millis(*count)) : std::nullopt;
}

}  // namespace palms::mcp
