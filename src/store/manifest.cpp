#include "store/manifest.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "os/random.hpp"
#include "store/home.hpp"

namespace palms::store {
namespace {

constexpr std::size_t run_id_length = 12;
constexpr std::size_t most_shown_command_bytes = 2000;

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

Json to_json(const Manifest& manifest) {
  Json json{{"format", state_format},
            {"run_id", manifest.run_id},
            {"task_id", manifest.task_id},
            {"request_id", manifest.request_id},
            {"queue", manifest.queue},
            {"after", manifest.after},
            {"parent", manifest.parent},
            {"port", manifest.port},
            {"workspace", manifest.workspace},
            {"started_from", manifest.started_from},
            {"caller", manifest.caller},
            {"created_us", manifest.created.time_since_epoch().count()},
            {"hash", manifest.hash},
            {"from_prefix", manifest.from_prefix},
            {"contract", task::to_json(manifest.contract)}};
  if (!manifest.masked_fields.empty()) json["masked"] = manifest.masked_fields;
  return json;
}

std::optional<Manifest> manifest_from(const Json& json) {
  Manifest manifest{.run_id = text_of(json, "run_id"),
                    .task_id = text_of(json, "task_id"),
                    .request_id = text_of(json, "request_id"),
                    .queue = text_of(json, "queue"),
                    .after = texts_of(json, "after"),
                    .parent = text_of(json, "parent"),
                    .port = number_of(json, "port"),
                    .workspace = text_of(json, "workspace"),
                    .started_from = text_of(json, "started_from"),
                    .caller = text_of(json, "caller"),
                    .hash = text_of(json, "hash"),
                    .from_prefix = flag_of(json, "from_prefix"),
                    .contract = task::stored_contract(member(json, "contract")),
                    .masked_fields = texts_of(json, "masked")};
  manifest.created += std::chrono::microseconds(number_of(json, "created_us"));
  if (!is_run_id(manifest.run_id)) return std::nullopt;
  return manifest;
}

task::Record record_outline(const Manifest& manifest) {
  return {.task_id = manifest.task_id.empty() ? manifest.run_id : manifest.task_id,
          .run_id = manifest.run_id,
          .port = manifest.port,
          .host = manifest.contract.host,
          .command = clip(task::command_line(manifest.contract), most_shown_command_bytes),
          .cwd = manifest.contract.cwd,
          .caller = manifest.caller,
          .started_at = manifest.created_at(),
          .until_stopped = manifest.contract.exit_criteria.until_stopped};
}

}  // namespace palms::store
