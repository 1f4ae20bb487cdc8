#include "store/manifest.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "os/random.hpp"
#include "output/masker.hpp"
#include "output/secret_rules.hpp"
#include "store/home.hpp"

namespace palms::store {
namespace {

constexpr std::size_t run_id_length = 12;
constexpr std::size_t most_stored_input_bytes = 4096;
constexpr std::size_t most_shown_command_bytes = 2000;

void mask_strings(Json& json, const std::vector<std::string>& secrets) {
  if (json.is_string()) json = output::mask(json.get_ref<const std::string&>(), secrets);
  if (!json.is_structured()) return;
  for (auto& item : json) mask_strings(item, secrets);
}

}  // namespace

std::string new_run_id() {
  return "r" + os::random_name(run_id_length - 1);
}

bool is_run_id(std::string_view text) {
  return text.size() == run_id_length && text.starts_with('r') &&
         text.find_first_not_of("0123456789abcdefghijklmnopqrstuvwxyz") == std::string_view::npos;
}

std::string contract_hash(task::Contract contract, std::string_view run_id) {
  // These two say how to ask, and not what for.
  contract.replace = false;
  contract.request_id.clear();
  return hash_of(pack(task::to_json(contract)).append(run_id));
}

std::vector<std::string> secrets_of(const task::Contract& contract) {
  const auto inherited = os::environment();
  std::map<std::string, std::string> added;
  for (const auto& [name, value] : contract.env) added[name] = value.value_or("");
  auto secrets = output::secrets_in({inherited.begin(), inherited.end()});
  for (auto& secret : output::secrets_in(added)) secrets.push_back(std::move(secret));
  return secrets;
}

task::Contract masked(task::Contract contract, const std::vector<std::string>& secrets) {
  if (!secrets.empty()) {
    auto json = task::to_json(contract);
    mask_strings(json, secrets);
    contract = task::stored_contract(json);
  }
  contract.stdin_text = clip(contract.stdin_text, most_stored_input_bytes);
  return contract;
}

Json to_json(const Manifest& manifest) {
  return {{"format", state_format},
          {"run_id", manifest.run_id},
          {"task_id", manifest.task_id},
          {"request_id", manifest.request_id},
          {"queue", manifest.queue},
          {"after", manifest.after},
          {"parent", manifest.parent},
          {"workspace", manifest.workspace},
          {"caller", manifest.caller},
          {"created_us", manifest.created.time_since_epoch().count()},
          {"hash", manifest.hash},
          {"from_prefix", manifest.from_prefix},
          {"contract", task::to_json(manifest.contract)}};
}

std::optional<Manifest> manifest_from(const Json& json) {
  Manifest manifest{.run_id = text_of(json, "run_id"),
                    .task_id = text_of(json, "task_id"),
                    .request_id = text_of(json, "request_id"),
                    .queue = text_of(json, "queue"),
                    .after = texts_of(json, "after"),
                    .parent = text_of(json, "parent"),
                    .workspace = text_of(json, "workspace"),
                    .caller = text_of(json, "caller"),
                    .hash = text_of(json, "hash"),
                    .from_prefix = flag_of(json, "from_prefix"),
                    .contract = task::stored_contract(member(json, "contract"))};
  manifest.created += std::chrono::microseconds(number_of(json, "created_us"));
  if (!is_run_id(manifest.run_id)) return std::nullopt;
  return manifest;
}

task::Record record_outline(const Manifest& manifest) {
  return {.task_id = manifest.task_id.empty() ? manifest.run_id : manifest.task_id,
          .run_id = manifest.run_id,
          .command = clip(task::command_line(manifest.contract), most_shown_command_bytes),
          .cwd = manifest.contract.cwd,
          .caller = manifest.caller,
          .started_at = manifest.created_at(),
          .until_stopped = manifest.contract.exit_criteria.until_stopped};
}

}  // namespace palms::store
