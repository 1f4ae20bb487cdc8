#include "remote/relay.hpp"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "client/control/stop.hpp"
#include "client/query/listening_ports.hpp"
#include "client/query/log_page.hpp"
#include "client/wait/run_waiter.hpp"
#include "os/detach.hpp"
#include "os/endpoint.hpp"
#include "os/fs.hpp"
#include "os/signals.hpp"
#include "protocol/host_messages.hpp"
#include "remote/far_start.hpp"
#include "remote/side_jobs.hpp"

namespace palms::remote {
namespace {

// The gateway pings far more often, so the link is dead.
constexpr Millis longest_gateway_silence = std::chrono::minutes(2);
constexpr std::size_t most_queued_for_gateway = std::size_t{1} << 20;

client::SessionOptions far_session(std::string caller = "ssh") {
  return {.folder = os::home_folder(), .caller = std::move(caller)};
}

Result<Json> end_remaining(const std::string& run_id, const Json& stop) {
  client::Session session(far_session(text_of(stop, "by")));
  const auto reply = client::stop(session, run_id, {.reason = text_of(stop, "reason")});
  PALMS_TRY(reply);
  return task::to_json(reply->runs.front(), task::Detail::Full);
}

Result<Json> answer_to(const protocol::HostMessage& question) {
  return question.kind == protocol::HostMessage::Kind::ReadLog
             ? client::read_log_page({store::Home::locate(), question.run_id}, question.body)
             : end_remaining(question.run_id, question.body);
}

class Relay {
 public:
  void run() {
    gateway_.listen([this](const Json& json) { take(json); }, [this] { over_ = true; });
    send({.kind = Kind::Hello,
          .body = {{"machine", os::host_name()}, {"now", iso_time(os::wall_now())}}});
    expect_a_message();
    forget_old_starts();
    session_.loop().run_until([this] { return over_; });
  }

 private:
  using Message = protocol::HostMessage;
  using Kind = Message::Kind;

  struct Followed {
    std::unique_ptr<client::Link> link;
    std::map<std::int64_t, std::unique_ptr<client::Link>> callers;
    std::string notices;  // as last sent
  };

  void send(const Message& message) { gateway_.send(to_json(message)); }

  void expect_a_message() {
    silence_.start(longest_gateway_silence, [this] { over_ = true; });
  }

  void take(const Json& json) {
    expect_a_message();
    const auto message = protocol::host_message_from(json);
    if (!message) return;
    if (message->kind == Kind::Ping) return send({.kind = Kind::Pong});
    if (message->run_id.empty()) return;
    const auto followed = runs_.find(message->run_id);
    switch (message->kind) {
      case Kind::Follow: return follow(*message);
      case Kind::ForKeeper:
        if (followed != runs_.end()) pass_on(followed->second, *message);
        return;
      case Kind::Leave:
        if (followed != runs_.end()) followed->second.callers.erase(message->number);
        return;
      case Kind::Done: runs_.erase(message->run_id); return acknowledge(message->run_id);
      case Kind::ReadLog:
      case Kind::EndRemaining:
        return jobs_.start([question = *message] { return answer_to(question); },
                           [this, number = message->number](const Result<Json>& answer) {
                             send(protocol::answer_with(number, answer));
                           });
      default: return;
    }
  }

  void follow(const Message& message) {
    const auto& run_id = message.run_id;
    if (!runs_.contains(run_id) && !begin_to_follow(message)) return;
    auto& link = *runs_.at(run_id).link;
    const auto& stop = member(message.body, "stop");
    if (const auto request = protocol::request_from(stop)) link.send(*request);
    if (!link.over()) return;
    if (stop.is_null() || !link.ended() || link.record()->status != task::Status::Lost)
      return tell_end(runs_.at(run_id));
    // The stop was for the command, which may have outlived its keeper.
    jobs_.start([run_id, stop] { return end_remaining(run_id, stop); },
                [this, run_id](const Result<Json>&) {
                  const auto followed = runs_.find(run_id);
                  if (followed != runs_.end() && followed->second.link->over())
                    tell_end(followed->second);
                });
  }

  bool begin_to_follow(const Message& message) {
    // From here, the live keeper of another machine would look dead, and its run would become LOST.
    const store::RunFolder folder(store::Home::locate(), message.run_id);
    const auto machine = text_of(message.body, "machine");
    if (machine != os::host_name() && !os::exists(folder.outcome_path()) &&
        !os::connect_endpoint(folder.path())) {
      send({Kind::Elsewhere, message.run_id});
      return false;
    }
    auto link = find_or_start(session_, message.run_id, message.body);
    if (!link) {
      send({.kind = Kind::Absent,
            .run_id = message.run_id,
            .body = {{"cause", link.error().message},
                     {"was_started", was_started_here(message.run_id)}}});
      return false;
    }
    auto& followed = runs_[message.run_id] = {.link = std::move(*link)};
    followed.link->on_reply = [this, &followed](const protocol::Reply& reply) {
      if (!followed.link->over()) tell(followed, Kind::News, 0, reply);
    };
    followed.link->on_change = [this, &followed] {
      if (followed.link->over()) tell_end(followed);
    };
    return true;
  }

  void tell_end(Followed& followed) {
    const auto& link = *followed.link;
    if (link.ended()) return tell(followed, Kind::News, 0, protocol::reply::Ended{*link.record()});
    send({.kind = Kind::Absent,
          .run_id = link.run().row.run_id,
          .body = {{"cause", "its keeper ended before it had taken the run over"}}});
  }

  // Each caller has a connection of its own to the keeper, as it would have here.
  void pass_on(Followed& followed, const Message& message) {
    const auto request = protocol::request_from(message.body);
    if (!request) return;
    auto& link = followed.callers[message.number];
    if (!link) {
      link = std::make_unique<client::Link>(session_.loop(), followed.link->run());
      link->on_reply = [this, &followed, number = message.number](const protocol::Reply& reply) {
        using namespace protocol::reply;
        const bool is_news =
            std::holds_alternative<Ended>(reply) || std::holds_alternative<Notice>(reply) ||
            std::holds_alternative<NeverReady>(reply) || std::holds_alternative<Stuck>(reply);
        if (!is_news) tell(followed, Kind::ForCaller, number, reply);
      };
    }
    link->send_once(*request);
  }

  void tell(Followed& followed, Kind kind, std::int64_t number, protocol::Reply reply) {
    const auto folder = followed.link->run().folder();
    auto* record = protocol::record_in(reply);
    const bool is_output = std::holds_alternative<protocol::reply::Output>(reply) ||
                           std::holds_alternative<protocol::reply::Progress>(reply);
    if (is_output && gateway_.queued() > most_queued_for_gateway) return;
    if (record != nullptr &&
        (record->status == task::Status::Ready || (record->until_stopped && number != 0)))
      client::PortFinder().add_ports(folder, *record);
    Json body{{"reply", protocol::to_json(reply)}};
    if (const auto notices = is_output ? std::vector<store::LiveNotice>() : folder.live_notices();
        !notices.empty()) {
      auto text = store::dump_live_notices(notices);
      if (text != followed.notices) body["notices"] = followed.notices = std::move(text);
    }
    send({kind, folder.run_id(), number, std::move(body)});
  }

  // From now on it may be pruned like any run whose end was told.
  void acknowledge(const std::string& run_id) {
    forget_start(run_id);
    const auto run = client::find_run(session_, run_id);
    auto outcome = run ? run->folder().look().outcome : std::nullopt;
    if (!outcome) return;
    const auto notices = run->folder().live_notices();
    client::acknowledge(session_,
                        {.runs = {std::move(*outcome)},
                         .receipts = {{.run_id = run_id,
                                       .end = true,
                                       .notices = notices.empty() ? 0 : notices.back().number}}});
  }

  client::Session session_{far_session()};
  protocol::Channel gateway_{session_.loop(), os::File(os::standard_input().descriptor()),
                             os::File(os::standard_output().descriptor())};
  std::map<std::string, Followed> runs_;
  os::Timer silence_{session_.loop()};
  SideJobs jobs_{session_.loop()};  // a relay that answers no ping counts as a lost link
  bool over_ = false;
};

}  // namespace

int run_relay(std::span<const std::string> words) {
  const auto& output = os::standard_output();
  if (!words.empty()) return output.write(fmt::format("{}\n", protocol::relay_version)) ? 0 : 125;
  os::ignore_signal("SIGPIPE");
  os::raise_open_file_limit();
  if (!output.write(protocol::relay_mark)) return 125;
  Relay().run();
  return 0;
}

}  // namespace palms::remote
