#include "protocol/host_messages.hpp"

#include <algorithm>
#include <array>

#include "store/manifest.hpp"

namespace palms::protocol {
namespace {

// In the order of the kinds.
constexpr std::array<std::string_view, 17> host_message_names{
    "start",  "connect",   "read_log", "end_remaining", "follow", "for_keeper",
    "leave",  "done",      "ping",     "hello",         "news",   "for_caller",
    "absent", "elsewhere", "answer",   "failure",       "pong"};

}  // namespace

Json to_json(const HostMessage& message) {
  return {{"op", host_message_names.at(static_cast<std::size_t>(message.kind))},
          {"run_id", message.run_id},
          {"number", message.number},
          {"body", message.body}};
}

std::optional<HostMessage> host_message_from(const Json& json) {
  const auto* name = std::ranges::find(host_message_names, text_of(json, "op"));
  auto run_id = text_of(json, "run_id");
  if (name == host_message_names.end() || (!run_id.empty() && !store::is_run_id(run_id)))
    return std::nullopt;
  return HostMessage{static_cast<HostMessage::Kind>(name - host_message_names.begin()),
                     std::move(run_id), number_of(json, "number"), member(json, "body")};
}

HostMessage answer_with(std::int64_t number, const Result<Json>& result) {
  if (result) return {.kind = HostMessage::Kind::Answer, .number = number, .body = *result};
  return {.kind = HostMessage::Kind::Failure,
          .number = number,
          .body = {{"code", name_of(result.error().code)}, {"message", result.error().message}}};
}

Result<Json> result_in(const HostMessage& answer) {
  if (answer.kind == HostMessage::Kind::Answer) return answer.body;
  const bool missing = text_of(answer.body, "code") == name_of(Errc::NotFound);
  return fail(missing ? Errc::NotFound : Errc::Internal, text_of(answer.body, "message"));
}

}  // namespace palms::protocol
