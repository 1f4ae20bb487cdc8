#include "remote/gateway.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <map>
#include <utility>

#include "os/detach.hpp"
#include "os/signals.hpp"
#include "remote/proxy.hpp"
#include "store/roles.hpp"

namespace palms::remote {
namespace {

// So that the next run finds the connection open.
constexpr Millis longest_idle_connection = std::chrono::minutes(2);
constexpr Millis longest_wait_for_first_caller{2000};

class Gateway {
 public:
  Gateway(const std::string& host, const std::string& state, os::File endpoint)
      : home_{.state = state},
        folder_(home_, host),
        connection_(loop_, host,
                    {.on_open = [this] { on_open(); },
                     .on_message = std::bind_front(&Gateway::on_message, this),
                     .on_down = [this] { on_down(); }}),
        listener_(loop_, folder_.path(), std::move(endpoint),
                  std::bind_front(&Gateway::admit, this)) {}

  void run() {
    for (const auto& run_id : folder_.runs()) {
      auto proxy = Proxy::resume(loop_, connection_, home_, run_id);
      proxy ? add(std::move(proxy)) : folder_.remove_run(run_id);
    }
    if (!proxies_.empty()) connection_.connect();
    loop_.run_until([this] { return may_leave(); });
    os::remove_endpoint(folder_.path());
  }

 private:
  using Message = protocol::HostMessage;

  // One connection of a caller, with its question for the relay.
  struct Caller {
    std::unique_ptr<protocol::Channel> channel;
    std::optional<Message> question;
  };

  void add(std::unique_ptr<Proxy> proxy) {
    auto far_id = proxy->far_id();
    proxies_.emplace(std::move(far_id), std::move(proxy));
  }

  bool may_leave() {
    std::erase_if(proxies_, [](const auto& entry) { return entry.second->is_finished(); });
    if (!proxies_.empty() || !callers_.empty()) {
      idle_.stop();
      return has_idled_ = false;
    }
    if (!has_idled_ && !idle_.active()) {
      const bool open = connection_.state() == Connection::State::Open;
      idle_.start(open ? longest_idle_connection : longest_wait_for_first_caller,
                  [this] { has_idled_ = true; });
    }
    return has_idled_;
  }

  void admit(os::File socket) {
    const auto number = ++last_caller_;
    auto& caller = callers_[number];
    caller.channel = std::make_unique<protocol::Channel>(loop_, std::move(socket));
    caller.channel->listen(
        [this, number, &caller](const Json& json) {
          auto message = protocol::host_message_from(json).value_or(Message());
          message.number = number;
          serve(caller, std::move(message));
        },
        [this, number] { callers_.erase(number); });
  }

  void serve(Caller& caller, Message message) {
    const auto answer = [&](const Result<Json>& result) {
      caller.channel->send(to_json(protocol::answer_with(0, result)));
    };
    if (message.body.contains("environment")) use_environment(message.body);
    switch (message.kind) {
      case Message::Kind::Start: {
        auto proxy = Proxy::launch(loop_, connection_, message.body);
        if (!proxy) return answer(fail(proxy.error()));
        add(std::move(*proxy));
        return answer(Json());
      }
      case Message::Kind::Connect: connection_.connect(); return answer(Json());
      case Message::Kind::ReadLog:
      case Message::Kind::EndRemaining:
        caller.question = std::move(message);
        connection_.send(*caller.question);
        return connection_.connect();
      default: return answer(fail(Errc::Unsupported, "its gateway is from an older PALMS"));
    }
  }

  // It is taken out of the message, which may go on to the far machine.
  void use_environment(Json& body) {
    os::Environment environment;
    for (const auto& [name, value] : member(body, "environment").items()) {
      if (value.is_string()) environment[name] = value.get<std::string>();
    }
    body.erase("environment");
    connection_.use_environment(std::move(environment));
  }

  void on_open() {
    for (auto& [far_id, proxy] : proxies_) proxy->on_open();
    for (auto& [number, caller] : callers_) {
      if (caller.question) connection_.send(*caller.question);
    }
  }

  void on_message(const Message& message) {
    if (const auto proxy = proxies_.find(message.run_id); proxy != proxies_.end())
      return proxy->second->on_message(message);
    const auto caller = callers_.find(message.number);
    const bool answers =
        message.kind == Message::Kind::Answer || message.kind == Message::Kind::Failure;
    if (answers && caller != callers_.end()) answer(caller->second, message);
  }

  static void answer(Caller& caller, const Message& message) {
    if (!caller.question) return;
    caller.question.reset();
    caller.channel->send(to_json(message));
  }

  void on_down() {
    idle_.stop();
    bool needed = false;
    bool awaited = false;
    for (auto& [far_id, proxy] : proxies_) {
      proxy->leave_if_removed();
      proxy->on_down();
      needed = needed || proxy->needs_connection();
      awaited = awaited || proxy->is_awaited();
    }
    const auto failure = protocol::answer_with(
        0, fail(Errc::Internal, fmt::format("it is unreachable ({})", connection_.trouble())));
    for (auto& [number, caller] : callers_) answer(caller, failure);
    if (needed) connection_.connect_later(awaited);
  }

  store::Home home_;
  store::HostFolder folder_;
  os::Loop loop_;
  Connection connection_;
  std::map<std::string, std::unique_ptr<Proxy>> proxies_;  // by the run's id on the far machine
  std::map<std::int64_t, Caller> callers_;
  std::int64_t last_caller_ = 0;
  os::Listener listener_;
  os::Timer idle_{loop_};
  bool has_idled_ = false;
};

}  // namespace

int run_gateway(std::span<const std::string> words) {
  const auto lock = os::take_passed(static_cast<std::size_t>(store::PassedToGateway::Lock));
  auto endpoint = os::take_passed(static_cast<std::size_t>(store::PassedToGateway::Endpoint));
  if (!lock || !endpoint || words.size() != 2) return 125;
  os::set_own_name(store::gateway_role);
  os::raise_open_file_limit();
  for (const auto* name : {"SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM", "SIGPIPE"})
    os::ignore_signal(name);
  Gateway(words[0], words[1], std::move(endpoint)).run();
  return 0;
}

}  // namespace palms::remote
