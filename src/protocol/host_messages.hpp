// What passes between a caller, the gateway of a host, and the relay on that host. Each of the
// three may be of another version, so a kind and the members of its body keep their meaning.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/json.hpp"

namespace palms::protocol {

// A gateway uses only a relay that prints this number. Raise it when one that prints the old
// number would misread a message.
constexpr int relay_version = 1;
constexpr std::string_view relay_flag = "--relay";
// The relay's first bytes. What comes before them was printed by a login shell.
constexpr std::string_view relay_mark = "\npalms-relay-follows\n";

struct HostMessage {
  enum class Kind {
    // From a caller to the gateway. Each gets an Answer or a Failure.
    Start,    // a Launch, and `owner`
    Connect,  // `environment`: run ssh with that, and do not wait for the back-off
    // The same, but passed on to the relay.
    ReadLog,       // see client/query/log_page.hpp
    EndRemaining,  // `by`, `reason`: stop what an ended run has left

    // From the gateway to the relay.
    Follow,     // `machine`; `stop`, a Request; and to start it `contract`, `secrets`, `workspace`
    ForKeeper,  // a Request of the caller with that `number`
    Leave,      // that caller has gone
    Done,       // the outcome is stored here
    Ping,

    // From the relay.
    Hello,      // `machine`, `now`
    News,       // `reply`, for all callers; `notices` where they have changed
    ForCaller,  // the same, for the caller with that `number`
    Absent,     // there is no such run, and there never will be; `cause` if its start failed
    Elsewhere,  // it belongs to another machine with the same home folder
    Answer,
    Failure,  // `code`, `message`
    Pong,
  };

  Kind kind = Kind::Ping;
  std::string run_id;  // on the far machine
  std::int64_t number = 0;
  Json body;
};

Json to_json(const HostMessage& message);
// Empty for a kind that this version does not know, and for a `run_id` that is none.
std::optional<HostMessage> host_message_from(const Json& json);

// The Answer or the Failure for the question with that number, and the way back.
HostMessage answer_with(std::int64_t number, const Result<Json>& result);
Result<Json> result_in(const HostMessage& answer);

}  // namespace palms::protocol
