#include "cli/contract_flags.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "base/json.hpp"
#include "base/text.hpp"
#include "cli/contract_help.hpp"
#include "os/fs.hpp"
#include "os/system.hpp"
#include "shell/script.hpp"
#include "task/values.hpp"

namespace palms::cli {
namespace {

using task::Field;
using task::FieldType;

constexpr std::string_view unset_flag = "unset-env";

std::string dashed(std::string_view name, FieldType type) {
  if (type == FieldType::Duration && name.ends_with("_ms")) name.remove_suffix(3);
  if (type == FieldType::Size && name.ends_with("_bytes")) name.remove_suffix(6);
  std::string flag(name);
  std::ranges::replace(flag, '_', '-');
  std::ranges::replace(flag, '.', '-');
  return flag;
}

bool keeps_group(const Field& field) {
  const auto group = field.group();
  return !group.empty() && group != "exit_criteria" && group != "output_policy";
}

std::string flag_name(const Field& field) {
  if (field.path == "retry.max") return "retry";
  if (field.path == "sbatch_args") return "sbatch-arg";
  return dashed(keeps_group(field) ? field.path : field.name(), field.type);
}

// The field that a flag sets; `setting` may be the "-ms" spelling of a time.
const Field* field_set_by(const Arguments::Setting& setting, std::span<const Field> fields) {
  const auto found = std::ranges::find_if(fields, [&](const Field& field) {
    const auto name = flag_name(field);
    return setting.name == name ||
           (field.type == FieldType::Duration && setting.name == name + "-ms") ||
           (field.type == FieldType::Environment && setting.name == unset_flag);
  });
  return found == fields.end() ? nullptr : &*found;
}

// A file may hold an object as a JSON string, or null in its place.
Result<> make_object(Json& value, std::string_view name) {
  const bool blank = value.is_string() && value.get_ref<const std::string&>().empty();
  if (value.is_null() || blank) value = Json::object();
  auto object = task::read_object(value);
  if (!object) return fail(Errc::BadInput, fmt::format("{} {}", name, object.error().message));
  value = std::move(*object);
  return {};
}

Result<> set_variable(Json& env, const Arguments::Setting& setting) {
  PALMS_TRY(make_object(env, "env"));
  const auto equals = setting.value.find('=');
  if (setting.name == unset_flag) {
    env[setting.value] = nullptr;
  } else if (equals != std::string::npos) {
    env[setting.value.substr(0, equals)] = setting.value.substr(equals + 1);
  } else {
    return fail(Errc::BadInput,
                fmt::format("--env takes NAME=VALUE, not \"{}\"; --{} NAME removes a variable",
                            one_line(setting.value, 60), unset_flag));
  }
  return {};
}

Result<> set_field(Json& target, const Field& field, const Arguments::Setting& setting) {
  const auto& value = setting.value;
  // In a request an empty string means "the default", so a shell variable that is unset by mistake
  // would drop a limit, a folder or a dependency.
  if (value.empty() && !shell::is_listed(field.path, "command stdin guard.writes guard.share")) {
    return fail(Errc::BadInput, fmt::format("--{} is empty; give it a value", setting.name));
  }
  if (field.type == FieldType::Environment) return set_variable(target, setting);
  if (field.type == FieldType::Duration && !setting.name.ends_with("-ms")) {
    return duration_of(setting).map([&](Millis time) { target = time.count(); });
  }
  if (field.type == FieldType::NumberList) {
    const bool bracketed = value.starts_with('[') && value.ends_with(']');
    const auto items = bracketed ? value.substr(1, value.size() - 2) : value;
    for (const auto item : split(items, ',')) target.push_back(item);
  } else if (field.type == FieldType::TextList) {
    if (field.path == "command" || (!value.empty() && value != "[]")) target.push_back(value);
  } else {
    target = value;
  }
  return {};
}

Result<Json> read_spec(const std::string& path) {
  const bool from_input = path == "-";
  const auto bytes = from_input ? os::standard_input().read_all(max_request_bytes)
                                : os::read_file(path, max_request_bytes);
  auto request = bytes.and_then(task::parse_contract_file);
  if (request) return request;
  return fail(Errc::BadInput,
              fmt::format("--spec {}: {}", one_line(path, 200), request.error().message));
}

}  // namespace

std::vector<Flag> contract_flags(std::span<const Field> fields) {
  std::vector<Flag> flags{
      {"spec", "FILE",
       "read the command and its settings from JSON; flags override it; - is stdin"}};
  for (const auto& field : fields) {
    Flag flag{flag_name(field), placeholder_of(field), meaning_of(field), 0, {}, section_of(field)};
    if (field.type == FieldType::Size) flag.aliases.push_back(flag.name + "-bytes");
    if (field.path == "task_id") flag.aliases = {"name"};
    if (field.path == "retry.max") flag.aliases = {"retry-max", "retries"};
    if (field.path != "retry.max" && field.path != "ready.all" && keeps_group(field) &&
        std::ranges::count(fields, field.name(), &Field::name) == 1) {
      flag.aliases.push_back(dashed(field.name(), field.type));
    }
    if (field.path == "command") flag.help = {};  // the usage lines show it, after "--"
    if (field.path == "script") flag.letter = 'c';
    flags.push_back(flag);
    if (field.type == FieldType::Environment) {
      flags.push_back({std::string(unset_flag), "NAME", "remove a variable", 0, {}, flag.section});
    } else if (field.type == FieldType::Duration) {
      for (auto& alias : flag.aliases) alias += "-ms";
      flags.push_back({flag.name + "-ms", "N", "", 0, flag.aliases, flag.section});
    }
  }
  return flags;
}

std::string contract_flag_guessed_as(std::string_view word) {
  std::string name(word);
  std::ranges::replace(name, '-', '_');
  const auto* field = task::field_guessed_as(name);
  return field == nullptr || field->path == "command" ? "" : flag_name(*field);
}

Result<Json> with_flags(Json request, const Arguments& arguments, std::span<const Field> fields) {
  PALMS_TRY(make_object(request, "the contract"));
  if (!arguments.command.empty() || arguments.value("script") || arguments.value("command")) {
    request.erase("command");
    request.erase("script");
  }
  std::set<const Field*> seen;
  for (const auto& setting : arguments.settings) {
    const auto* field = field_set_by(setting, fields);
    if (field == nullptr) continue;
    auto& group = field->group().empty() ? request : request[std::string(field->group())];
    if (!group.is_object()) PALMS_TRY(make_object(group, field->group()));
    auto& target = group[std::string(field->name())];
    const bool is_list = field->type == FieldType::TextList || field->type == FieldType::NumberList;
    if (is_list && seen.insert(field).second) target = Json::array();
    PALMS_TRY(set_field(target, *field, setting));
  }
  // Given once, --command is what a string is in a request: a script, or an array as JSON.
  if (arguments.value("command") && request["command"].size() == 1)
    request["command"] = Json(request["command"][0]);
  if (!arguments.command.empty()) request["command"] = arguments.command;
  return request;
}

Result<task::Contract> contract_from(const Arguments& arguments) {
  const auto spec = arguments.value("spec");
  if (!spec && arguments.command.empty() && !arguments.value("script") &&
      !arguments.value("command")) {
    return fail(Errc::BadInput,
                "a command or script is required: give `-- ARGV…`, `-c SCRIPT` or `--spec FILE`");
  }
  auto request = spec ? read_spec(*spec) : Json::object();
  PALMS_TRY(request);
  return with_flags(std::move(*request), arguments).and_then(task::parse_contract);
}

}  // namespace palms::cli
