#include "agents/setup/server_entry.hpp"

#include <algorithm>
#include <chrono>

#include "agents/setup/program.hpp"
#include "mcp/passed_variables.hpp"
#include "os/system.hpp"

namespace palms::agents::setup {
using config_edit::operator/;

namespace {

config_edit::KeyPath server_path(const ServerForm& form) {
  return config_edit::KeyPath{form.section} / server_name;
}

constexpr Millis call_limit = std::chrono::hours(24);
// Tells the server when the client will give up on a call.
constexpr std::string_view limit_variable = "PALMS_CALL_LIMIT_MS";

bool timeouts_agree(const Json& entry, const ServerForm& form) {
  const auto timeout = number_of(entry, form.timeout);
  return timeout > 0 && timeout <= Millis::max() / form.timeout_unit &&
         text_of(member(entry, form.environment), limit_variable) ==
             std::to_string((timeout * form.timeout_unit).count());
}

// What is added goes in front, where it leaves the list's layout and comments alone.
Json united(const Json& list, const Json& more) {
  auto all = Json::array();
  for (const auto& item : more) {
    if (std::find(list.begin(), list.end(), item) == list.end()) all.push_back(item);
  }
  all.insert(all.end(), list.begin(), list.end());
  return all;
}

// Each under a name of its own, since the client would make an empty variable of an unset one.
os::Environment passed_variables(const ServerForm& form) {
  os::Environment variables;
  for (const auto& name : form.passed_variables)
    variables[std::string(mcp::passed_variable_prefix) + name] = "${" + name + ":-}";
  return variables;
}

Result<> update_server(config_edit::Document& config, const ServerForm& form, Json wanted) {
  const auto path = server_path(form);
  PALMS_TRY(config.require(path / form.environment, Json::value_t::object));
  for (const auto& [name, value] : passed_variables(form)) {
    const auto variable = path / form.environment / name;
    if (!config.has(variable)) PALMS_TRY(config.set(variable, value));
  }
  if (timeouts_agree(config.at(path), form)) {
    wanted.erase(form.timeout);
    wanted.erase(form.environment);
  }
  for (const auto& [key, value] : wanted.items()) {
    if (key == form.environment) {
      PALMS_TRY(config.set(path / key / limit_variable, member(value, limit_variable)));
    } else if (!form.extras.contains(key) || !config.has(path / key)) {
      PALMS_TRY(config.set(path / key, value));
    } else if (value.is_array()) {
      PALMS_TRY(config.require(path / key, Json::value_t::array));
      PALMS_TRY(config.set(path / key, united(config.at(path / key), value)));
    }
  }
  return {};
}

// The entry that a config without one gets.
Json server_entry(const ServerForm& form, const std::string& program) {
  auto entry = Json::object();
  if (!form.type.empty()) entry["type"] = form.type;
  entry["command"] = form.command_is_list ? Json::array({program, "mcp"}) : Json(program);
  if (!form.command_is_list) entry["args"] = Json::array({"mcp"});
  if (!form.timeout.empty()) {
    entry[form.timeout] = call_limit / form.timeout_unit;
    entry[form.environment][std::string(limit_variable)] = std::to_string(call_limit.count());
  }
  for (const auto& [name, value] : passed_variables(form)) entry[form.environment][name] = value;
  entry.update(form.extras);
  return entry;
}

}  // namespace

std::optional<ConfiguredServer> configured_server(const config_edit::Document& config,
                                                  const ServerForm& form) {
  const auto& entry = config.at(server_path(form));
  auto words = texts_of(entry, form.command_is_list ? "command" : "args");
  if (!form.command_is_list) words.insert(words.begin(), text_of(entry, "command"));
  if (words.size() != 2 || !is_palms(words[0]) || words[1] != "mcp") return std::nullopt;
  ConfiguredServer server{words[0]};
  server.disabled = member(entry, "enabled") == Json(false) || flag_of(entry, "disabled");
  for (const auto& [name, value] : member(entry, form.environment).items()) {
    if (value.is_string()) server.environment[name] = value.get<std::string>();
  }
  return server;
}

Result<> put_server(config_edit::Document& config, const ServerForm& form,
                    const std::string& program) {
  const auto path = server_path(form);
  PALMS_TRY(config.require(path, Json::value_t::object));
  if (!config.has(path)) return config.set(path, server_entry(form, program));
  if (configured_server(config, form))
    return update_server(config, form, server_entry(form, program));
  return fail(config.fault(
      path, "another server is named \"palms\" and is not replaced; rename or remove it",
      Errc::Exists));
}

Result<> take_server(config_edit::Document& config, const ServerForm& form) {
  if (!configured_server(config, form)) return {};
  PALMS_TRY(config.require(server_path(form), Json::value_t::object));
  return config.erase(server_path(form));
}

}  // namespace palms::agents::setup
