#include "protocol/launch.hpp"

#include "base/json.hpp"

namespace palms::protocol {

Json to_json(const Launch& launch) {
  return {{"op", "launch"},
          {"state", launch.home.state},
          {"manifest", to_json(launch.manifest)},

          {"contract", task::to_json(launch.contract)},
          {"passthrough", static_cast<int>(launch.passthrough)},
          {"ignored_signals", launch.ignored_signals},
          {"shared_helpers", launch.shared_helpers}};
}

std::optional<Launch> launch_from(const Json& json) {
  auto manifest = store::manifest_from(member(json, "manifest"));
  if (!manifest) return std::nullopt;
  return Launch{.home = {.state = text_of(json, "state")},
                .manifest = std::move(*manifest),

                .contract = task::stored_contract(member(json, "contract")),
                .passthrough = static_cast<Passthrough>(number_of(json, "passthrough")),
                .ignored_signals = texts_of(json, "ignored_signals"),
                .shared_helpers = texts_of(json, "shared_helpers")};
}

Json to_json(const StartPermit& permit) {
  return {{"seq", permit.seq}, {"warnings", permit.warnings}};
}

StartPermit permit_from(const Json& json) {
  return {number_of(json, "seq"), texts_of(json, "warnings")};
}

bool needs_only_an_entry(const task::Contract& contract) {
  return contract.task_id.empty() && contract.request_id.empty() && contract.queue.empty() &&
         contract.after.empty() && contract.guard.mode != task::GuardMode::Stage;
}

}  // namespace palms::protocol
