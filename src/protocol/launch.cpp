#include "protocol/launch.hpp"

#include "base/json.hpp"

namespace palms::protocol {

Json to_json(const Launch& launch) {
  const auto& policy = launch.policy;
  return {{"op", "launch"},
          {"state", launch.home.state},
          {"manifest", to_json(launch.manifest)},
          {"contract", task::to_json(launch.contract)},
          {"passthrough", static_cast<int>(policy.passthrough)},
          {"adds_variables", policy.adds_variables},
          {"lets_tree_settle", policy.lets_tree_settle},
          {"advises_on_fields", policy.advises_on_fields},
          {"proxy_pid", policy.proxy_pid},
          {"ignored_signals", policy.ignored_signals},
          {"shared_helpers", launch.shared_helpers},
          {"warnings", launch.warnings},
          {"secrets", launch.secrets}};
}

std::optional<Launch> launch_from(const Json& json) {
  auto manifest = store::manifest_from(member(json, "manifest"));
  if (!manifest) return std::nullopt;
  return Launch{.home = {.state = text_of(json, "state")},
                .manifest = std::move(*manifest),
                .contract = task::stored_contract(member(json, "contract")),
                .policy = {.passthrough = static_cast<Passthrough>(number_of(json, "passthrough")),
                           .adds_variables = flag_of(json, "adds_variables"),
                           .lets_tree_settle = flag_of(json, "lets_tree_settle"),
                           .advises_on_fields = flag_of(json, "advises_on_fields"),
                           .proxy_pid = number_of(json, "proxy_pid"),
                           .ignored_signals = texts_of(json, "ignored_signals")},
                .shared_helpers = texts_of(json, "shared_helpers"),
                .warnings = texts_of(json, "warnings"),
                .secrets = texts_of(json, "secrets")};
}

}  // namespace palms::protocol
