#include "remote/connection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace palms::remote {
namespace {

using Kind = protocol::HostMessage::Kind;

constexpr Millis longest_login{20000};
constexpr Millis longest_silence{8000};
constexpr Millis ping_interval{10000};
constexpr Millis first_reconnect_pause{50};
constexpr Millis longest_awaited_pause{5000};
constexpr Millis longest_reconnect_pause{30000};
// Servers ban an address for refused logins in a row.
constexpr Millis pause_after_refusal = std::chrono::minutes(5);
constexpr Millis shortest_steady_link{1000};
// Less than this may be the time that the greeting took.
constexpr Millis least_clock_offset{1000};

bool is_refused_login(std::string_view cause) {
  return cause.find("Permission denied (") != std::string_view::npos ||
         cause.find("Too many authentication failures") != std::string_view::npos;
}

}  // namespace

Connection::Connection(os::Loop& loop, std::string host, Handlers handlers)
    : loop_(loop), host_(std::move(host)), handlers_(std::move(handlers)) {}

void Connection::use_environment(os::Environment environment) {
  latest_ = {std::move(environment)};
  latest_is_next_ = true;
}

void Connection::connect() {
  if (state_ != State::Down) return;
  state_ = State::Connecting;
  next_step_.stop();
  tried_environment_ = next_login().environment;
  latest_is_next_ = !latest_is_next_;
  auto session = SshSession::start(loop_, tree_, host_, tried_environment_,
                                   {.on_progress = [this] { on_progress(); },
                                    .on_message = std::bind_front(&Connection::take, this),
                                    .on_end = std::bind_front(&Connection::go_down, this)});
  if (!session)
    return silence_.start(Millis(0), [this, cause = session.error().message] { go_down(cause); });
  session_ = std::move(*session);
  expect_a_sign(longest_login);
}

void Connection::connect_later(bool awaited) {
  if (state_ != State::Down) return;
  pause_ = std::clamp(pause_ * 2, first_reconnect_pause,
                      awaited ? longest_awaited_pause : longest_reconnect_pause);
  if (is_refused_login(trouble_)) {
    latest_.refused |= latest_.environment == tried_environment_;
    if (proven_) proven_->refused |= proven_->environment == tried_environment_;
  }
  if (proven_ && proven_->refused != latest_.refused) latest_is_next_ = proven_->refused;
  const bool refused = std::exchange(next_login().refused, false);
  next_step_.start(refused ? pause_after_refusal : pause_, [this] { connect(); });
}

// ssh's own keep-alive would not do: it cannot be set on a master that is running already.
void Connection::send(const protocol::HostMessage& message) {
  if (state_ != State::Open) return;
  session_->send(message);
  if (silence_.active() || message.kind == Kind::Leave || message.kind == Kind::Done) return;
  // A long message takes its time on a slow link, and nothing comes back meanwhile.
  const bool may_be_long = message.body.contains("contract");
  if (message.kind != Kind::Ping) session_->send({.kind = Kind::Ping});
  expect_a_sign(may_be_long ? longest_silence + Millis(pack(message.body).size() / 16)
                            : longest_silence);
}

void Connection::on_progress() {
  if (state_ == State::Connecting) return expect_a_sign(longest_login);
  silence_.stop();
  // Also while the relay talks, since it leaves when it hears nothing.
  if (!next_step_.active()) next_step_.start(ping_interval, [this] { send({.kind = Kind::Ping}); });
}

void Connection::expect_a_sign(Millis within) {
  silence_.start(within, [this, within] {
    const auto said = session_->complaint();
    go_down(fmt::format("no answer came within {}{}{}", describe_duration(within),
                        said.empty() ? "" : ", after: ", said));
  });
}

void Connection::take(const protocol::HostMessage& message) {
  if (state_ == State::Open) return handlers_.on_message(message);
  if (message.kind != Kind::Hello) return;
  state_ = State::Open;
  opened_at_ = loop_.now();
  proven_ = Login{tried_environment_};
  latest_is_next_ = false;
  machine_ = text_of(message.body, "machine");
  clock_offset_ =
      os::wall_now() - parse_iso_time(text_of(message.body, "now")).value_or(os::wall_now());
  if (std::chrono::abs(clock_offset_) < least_clock_offset) clock_offset_ = {};
  on_progress();
  handlers_.on_open();
}

void Connection::go_down(const std::string& cause) {
  if (state_ == State::Open && loop_.now() - opened_at_ >= shortest_steady_link) pause_ = {};
  trouble_ = cause;
  state_ = State::Down;
  session_.reset();
  silence_.stop();
  next_step_.stop();
  handlers_.on_down();
}

}  // namespace palms::remote
