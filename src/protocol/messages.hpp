// What callers and keepers say to each other.
//
// An upgrade does not end live runs, so the two sides may be of different versions. A message's
// name and members therefore never change their meaning. A member that a reader does not know is
// skipped, and a keeper answers a request that it does not know with reply::Unknown.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/json_fwd.hpp"
#include "task/record.hpp"

namespace palms::protocol {

// Raised whenever a message is added. Version 1 has no reply::Unknown, and stays silent instead.
constexpr std::int64_t version = 2;

namespace request {

// Asks for a reply::Changed now, and with `progress` for reply::Progress from then on.
struct Watch {
  bool progress = false;
};
struct Status {};
struct Join {
  std::string caller;
  std::string request_id;
};
struct Stop {
  task::Status status = task::Status::Terminated;
  std::string by;
  std::string reason;
};
// What a kill command is aimed at, as the processes stood when it was announced.
struct KillAim {
  std::vector<std::string> signals;
  std::vector<std::int64_t> pids;
  bool unknown = false;    // it has targets that could not be worked out
  bool immediate = false;  // nothing stands between the announcement and the signal
};
// Somebody is about to end the run by other means than PALMS.
struct ExpectKill {
  std::string id;
  bool any_end = false;
  Millis window{};
  std::string by;
  std::string reason;
  std::optional<KillAim> aim;  // without one, it is aimed at this run
};
struct ShortenExpectedKill {
  std::string id;
  Millis window{};
};
// Asks for one reply::Match, for the next line that matches.
struct FindLine {
  std::string pattern;
};
struct Input {
  std::string bytes;
  bool eof = false;
  bool typing = false;  // a person is in the middle of a line
  std::string by;
};
// Asks for the raw output, as reply::Output.
struct Attach {};
struct Resize {
  std::int64_t columns = 80;
  std::int64_t rows = 24;
};
// The shell prefix got a signal.
struct Signalled {
  std::string by;
  std::string reason;
  std::string signal;
};
// The reader of one of the shell prefix's streams is gone.
struct HangUp {
  bool errors = false;
};
// For the write guard: a file has changed, or is about to. With `store`, the keeper stores the
// run's store::WriteCounts, and then sends reply::WritesCounted.
struct CountWrites {
  bool store = false;
};

}  // namespace request

using Request =
    std::variant<request::Watch, request::Status, request::Join, request::Stop, request::ExpectKill,
                 request::ShortenExpectedKill, request::FindLine, request::Input, request::Attach,
                 request::Resize, request::Signalled, request::HangUp, request::CountWrites>;

namespace reply {

struct Changed {
  task::Record record;
};
struct Answer {
  task::Record record;
  std::string refused;  // why a request::Input was not taken
};
// The server runs on, and can never be ready.
struct NeverReady {
  task::Record record;
};
// A stop cannot end the command.
struct Stuck {
  task::Record record;
};
struct Ended {
  task::Record record;
};
// The run's folder has a new notice.
struct Notice {
  task::Notice::Kind kind = task::Notice::Kind::Match;
};
struct Progress {
  std::string line;
  std::string text;
};
struct Output {
  std::string bytes;
  bool errors = false;
};
struct Match {
  std::int64_t number = 0;
  std::string line;
};
// To the shell prefix, before the command can run.
struct Starting {};
// To the shell prefix: no expected kill covers its signal, which is thus a stop of its own.
struct UnexpectedSignal {};
struct WritesCounted {};
struct Unknown {
  std::string request;
  std::int64_t keeper_version = version;
};

}  // namespace reply

using Reply =
    std::variant<reply::Changed, reply::Answer, reply::NeverReady, reply::Stuck, reply::Ended,
                 reply::Notice, reply::Progress, reply::Output, reply::Match, reply::Starting,
                 reply::UnexpectedSignal, reply::Unknown, reply::WritesCounted>;

Json to_json(const Request& request);
Json to_json(const Reply& reply);
// Each is empty for a message that this version does not know, or that is damaged.
std::optional<Request> request_from(const Json& json);
std::optional<Reply> reply_from(const Json& json);
std::string name_of_message(const Json& json);

// Whether the request gets one reply::Answer, unless reply::Ended comes first.
bool gets_answer(const Request& request);
// Whether this is the one reply to such a request.
bool is_answer(const Reply& reply);
// Null for a reply that has none.
const task::Record* record_in(const Reply& reply);
task::Record* record_in(Reply& reply);

}  // namespace palms::protocol
