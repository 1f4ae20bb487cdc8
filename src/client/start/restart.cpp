#include "client/start/restart.hpp"

#include <fmt/format.h>

#include <utility>
#include <vector>

#include "base/json.hpp"
#include "client/control/stop.hpp"
#include "client/start/launch.hpp"
#include "client/start/run.hpp"

namespace palms::client {
namespace {

// The fields whose stored value is not the one that ran. The release did not list them.
std::vector<std::string> altered_fields(const store::Manifest& manifest) {
  const auto& contract = manifest.contract;
  if (store::contract_hash(contract, manifest.run_id) == manifest.hash) return {};
  if (!manifest.masked_fields.empty()) return manifest.masked_fields;
  std::vector<std::string> fields;
  const auto stored = task::to_json(contract);
  const auto is_altered = [](const Json& value) {
    return dump_json(value).find("[masked]") != std::string::npos;
  };
  for (const auto& [name, value] : stored.items()) {
    if (!value.is_object() &&
        (is_altered(value) || (name == "stdin" && contract.stdin_text.ends_with("…"))))
      fields.push_back(name);
    if (!value.is_object()) continue;
    for (const auto& [inner, setting] : value.items()) {
      if (is_altered(setting)) fields.push_back(fmt::format("{}.{}", name, inner));
    }
  }
  return fields;
}

bool has_field(const Json& request, std::string_view path) {
  const auto dot = path.find('.');
  if (path == "script" || path == "command")
    return request.contains("script") || request.contains("command");
  if (dot == std::string_view::npos) return request.contains(path);
  return member(request, path.substr(0, dot)).contains(path.substr(dot + 1));
}

// The caller's own variable of that name serves only if it is the very value, which the hash shows.
task::Contract with_own_variables(const store::Manifest& manifest) {
  auto contract = manifest.contract;
  for (const std::string_view field : altered_fields(manifest)) {
    const std::string name(field.substr(field.find('.') + 1));
    if (field.starts_with("env.")) contract.env[name] = os::variable(name.c_str());
  }
  return store::contract_hash(contract, manifest.run_id) == manifest.hash ? contract
                                                                          : manifest.contract;
}

Result<task::Contract> contract_to_rerun(const Session& session, store::Manifest manifest,
                                         const Json& given) {
  manifest.contract = with_own_variables(manifest);
  std::vector<std::string> missing;
  for (auto& field : altered_fields(manifest)) {
    if (!has_field(given, field)) missing.push_back(std::move(field));
  }
  if (!missing.empty()) {
    return fail(Errc::BadInput, fmt::format("run {} was not stored whole, since a secret or a long "
                                            "input is not kept. Give this again: {}, {}",
                                            manifest.run_id, fmt::join(missing, ", "),
                                            session.dialect() == Dialect::Mcp
                                                ? "beside rerun"
                                                : "with flags such as --env NAME=VALUE"));
  }
  auto request = task::to_json(manifest.contract);
  request.erase("request_id");
  request.erase("replace");
  if (has_field(given, "command")) {
    request.erase("command");
    request.erase("script");
  }
  request.update(given, true);
  if (!altered_fields(manifest).empty() && dump_json(request).find("[masked]") != std::string::npos)
    return fail(Errc::BadInput,
                "the contract still holds [masked]; give the secret itself in its place");
  return task::parse_contract(request);
}

}  // namespace

Result<Reply> restart(Session& session, const std::string& id, const Json& given,
                      WaitOptions options) {
  const auto old = find_run(session, id);
  PALMS_TRY(old);
  const auto manifest = old->folder().manifest();
  if (!manifest)
    return fail(Errc::Damaged,
                fmt::format("the contract of run {} is damaged, so it cannot be run again",
                            old->row.run_id));
  auto contract = contract_to_rerun(session, *manifest, given);
  PALMS_TRY(contract);
  // A shell call ended with its shell, which is gone.
  if (manifest->from_prefix) contract->lifetime = task::Lifetime::Independent;
  contract->replace = !contract->task_id.empty();
  if (!contract->replace && old->folder().has_processes()) {
    PALMS_TRY(check_prerequisites(session, *contract, manifest->workspace));
    const auto stopped = stop_runs(
        session, {*old}, {.reason = "it is run again", .status = task::Status::Superseded});
    PALMS_TRY(stopped);
    if (old->folder().has_processes())
      return fail(Errc::Exists, fmt::format("run {} has not ended yet, so it was not started again",
                                            old->row.run_id));
  }
  options.until =
      contract->exit_criteria.until_stopped ? WaitOptions::Until::Ready : WaitOptions::Until::End;
  return run(session, *contract, options, manifest->workspace);
}

}  // namespace palms::client
