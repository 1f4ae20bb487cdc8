#include "protocol/messages.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/json.hpp"

namespace palms::protocol {
namespace {

// In the order of the variants.
constexpr std::array<std::string_view, std::variant_size_v<Request>> request_names{
    "watch", "status", "join",   "stop",      "declare", "shorten",     "seek",
    "input", "attach", "resize", "signalled", "hang_up", "count_writes"};
constexpr std::array<std::string_view, std::variant_size_v<Reply>> reply_names{
    "changed", "answer", "hopeless", "stuck",      "ended",   "notice",        "progress",
    "output",  "match",  "starting", "undeclared", "unknown", "writes_counted"};

// Gives `io` each member with its name on the wire. A member means the same in every message.
void each_member(auto& message, auto& io) {
  if constexpr (requires { message.record; }) io("record", message.record);
  if constexpr (requires { message.refused; }) io("refused", message.refused);
  if constexpr (requires { message.progress; }) io("progress", message.progress);
  if constexpr (requires { message.caller; }) io("caller", message.caller);
  if constexpr (requires { message.request_id; }) io("request_id", message.request_id);
  if constexpr (requires { message.status; }) io("status", message.status);
  if constexpr (requires { message.id; }) io("id", message.id);
  if constexpr (requires { message.any_end; }) io("any_end", message.any_end);
  if constexpr (requires { message.window; }) io("for_ms", message.window);
  if constexpr (requires { message.pattern; }) io("pattern", message.pattern);
  if constexpr (requires { message.bytes; }) io("bytes", message.bytes);
  if constexpr (requires { message.eof; }) io("eof", message.eof);
  if constexpr (requires { message.typing; }) io("typing", message.typing);
  if constexpr (requires { message.by; }) io("by", message.by);
  if constexpr (requires { message.reason; }) io("reason", message.reason);
  if constexpr (requires { message.aim; }) io("aim", message.aim);
  if constexpr (requires { message.signal; }) io("signal", message.signal);
  if constexpr (requires { message.columns; }) io("columns", message.columns);
  if constexpr (requires { message.rows; }) io("rows", message.rows);
  if constexpr (requires { message.errors; }) io("errors", message.errors);
  if constexpr (requires { message.store; }) io("store", message.store);
  if constexpr (requires { message.kind; }) io("kind", message.kind);
  if constexpr (requires { message.number; }) io("number", message.number);
  if constexpr (requires { message.line; }) io("line", message.line);
  if constexpr (requires { message.text; }) io("text", message.text);
  if constexpr (requires { message.request; }) io("request", message.request);
  if constexpr (requires { message.keeper_version; }) io("version", message.keeper_version);
}

struct MemberWriter {
  Json& json;

  void operator()(const char* name, const auto& value) { json[name] = value; }
  void operator()(const char* name, Millis value) { json[name] = value.count(); }
  void operator()(const char* name, task::Status value) { json[name] = task::name_of(value); }
  void operator()(const char* name, task::Notice::Kind value) { json[name] = task::name_of(value); }
  void operator()(const char* name, const std::optional<request::KillAim>& aim) {
    if (!aim) return;
    json[name] = {{"signals", aim->signals},
                  {"pids", aim->pids},
                  {"unknown", aim->unknown},
                  {"immediate", aim->immediate}};
  }
  void operator()(const char* name, const task::Record& value) {
    json[name] = task::to_json(value, task::Detail::Full);
  }
};

struct MemberReader {
  const Json& json;
  bool whole = true;

  void operator()(const char* name, bool& value) const { value = flag_of(json, name); }
  void operator()(const char* name, std::string& value) const { value = text_of(json, name); }
  void operator()(const char* name, std::int64_t& value) const {
    value = number_of(json, name, value);
  }
  void operator()(const char* name, Millis& value) const {
    constexpr std::int64_t longest = std::int64_t{1} << 50;  // it can be added to any time
    value = Millis(std::clamp<std::int64_t>(number_of(json, name), 0, longest));
  }
  // A stop for a cause that only a later version knows is still a stop.
  void operator()(const char* name, task::Status& value) const {
    value = task::status_named(text_of(json, name)).value_or(value);
  }
  void operator()(const char* name, task::Notice::Kind& value) const {
    value = task::notice_kind_named(text_of(json, name)).value_or(value);
  }
  void operator()(const char* name, std::optional<request::KillAim>& aim) const {
    const auto& object = member(json, name);
    if (!object.is_object()) return;
    aim = {
        texts_of(object, "signals"), {}, flag_of(object, "unknown"), flag_of(object, "immediate")};
    for (const auto& pid : member(object, "pids")) {
      if (pid.is_number_integer()) aim->pids.push_back(pid.get<std::int64_t>());
    }
  }
  void operator()(const char* name, task::Record& value) {
    auto record = task::record_from(member(json, name));
    whole = whole && record;
    if (record) value = std::move(*record);
  }
};

Json write_message(const auto& message, const auto& names) {
  Json json{{"op", names.at(message.index())}};
  MemberWriter writer{json};
  std::visit([&](const auto& typed) { each_member(typed, writer); }, message);
  for (const auto* optional : {"refused", "signal"}) {
    if (text_of(json, optional).empty()) json.erase(optional);
  }
  return json;
}

// The message of that name, with its members at their defaults.
template <typename Message, std::size_t Index = 0>
std::optional<Message> blank_message(std::string_view name, const auto& names) {
  if constexpr (Index == std::variant_size_v<Message>) {
    return std::nullopt;
  } else {
    if (names[Index] == name) return Message(std::in_place_index<Index>);
    return blank_message<Message, Index + 1>(name, names);
  }
}

template <typename Message>
std::optional<Message> read_message(const Json& json, const auto& names) {
  auto message = blank_message<Message>(name_of_message(json), names);
  MemberReader reader{json};
  if (message) std::visit([&](auto& typed) { each_member(typed, reader); }, *message);
  if (!reader.whole) message.reset();
  return message;
}

}  // namespace

Json to_json(const Request& request) {
  return write_message(request, request_names);
}

Json to_json(const Reply& reply) {
  return write_message(reply, reply_names);
}

std::optional<Request> request_from(const Json& json) {
  return read_message<Request>(json, request_names);
}

std::optional<Reply> reply_from(const Json& json) {
  return read_message<Reply>(json, reply_names);
}

std::string name_of_message(const Json& json) {
  return text_of(json, "op");
}

bool gets_answer(const Request& request) {
  return std::holds_alternative<request::Status>(request) ||
         std::holds_alternative<request::ExpectKill>(request) ||
         std::holds_alternative<request::ShortenExpectedKill>(request) ||
         std::holds_alternative<request::FindLine>(request) ||
         std::holds_alternative<request::Input>(request);
}

bool is_answer(const Reply& reply) {
  const auto* unknown = std::get_if<reply::Unknown>(&reply);
  if (unknown == nullptr) return std::holds_alternative<reply::Answer>(reply);
  const auto asked = blank_message<Request>(unknown->request, request_names);
  return asked && gets_answer(*asked);
}

const task::Record* record_in(const Reply& reply) {
  return std::visit(
      [](const auto& typed) -> const task::Record* {
        if constexpr (requires { typed.record; }) return &typed.record;
        return nullptr;
      },
      reply);
}

task::Record* record_in(Reply& reply) {
  return std::visit(
      [](auto& typed) -> task::Record* {
        if constexpr (requires { typed.record; }) return &typed.record;
        return nullptr;
      },
      reply);
}

}  // namespace palms::protocol
