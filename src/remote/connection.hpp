// The one connection to a host. It notices a link that has gone silent, and comes back after a
// growing pause for as long as it is needed.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "remote/ssh_session.hpp"

namespace palms::remote {

class Connection {
 public:
  struct Handlers {
    std::function<void()> on_open;
    std::function<void(const protocol::HostMessage&)> on_message;
    std::function<void()> on_down;  // it has been lost, or an attempt has failed
  };

  enum class State { Down, Connecting, Open };

  Connection(os::Loop& loop, std::string host, Handlers handlers);

  // Begins an attempt now, unless it is open or one is under way. No handler comes from this call.
  void connect();
  // After `on_down`. The pauses stay short while somebody waits.
  void connect_later(bool awaited);
  // For the next ssh: the agent of an earlier login may be gone. But this one may have no agent, so
  // attempts take turns between it and the last one that worked.
  void use_environment(os::Environment environment);

  // Dropped unless it is open.
  void send(const protocol::HostMessage& message);

  State state() const { return state_; }
  bool has_been_open() const { return !machine_.empty(); }
  const std::string& host() const { return host_; }
  // Why it is not open.
  const std::string& trouble() const { return trouble_; }
  const std::string& machine() const { return machine_; }
  // What to add to a time of the far machine.
  Millis clock_offset() const { return clock_offset_; }

 private:
  struct Login {
    os::Environment environment;
    bool refused = false;
  };

  Login& next_login() { return latest_is_next_ || !proven_ ? latest_ : *proven_; }
  void take(const protocol::HostMessage& message);
  void on_progress();
  void expect_a_sign(Millis within);
  void go_down(const std::string& cause);

  os::Loop& loop_;
  std::string host_;
  Handlers handlers_;
  Login latest_{os::environment()};
  std::optional<Login> proven_;
  os::Environment tried_environment_;  // by the last attempt
  bool latest_is_next_ = true;
  os::ProcessTree tree_{loop_, [] {}};
  std::unique_ptr<SshSession> session_;
  State state_ = State::Down;
  os::Timer next_step_{loop_};  // the next attempt, or the next ping
  os::Timer silence_{loop_};
  Millis pause_{};
  Millis opened_at_{};
  std::string trouble_ = "it is being connected to";
  std::string machine_;
  Millis clock_offset_{};
};

}  // namespace palms::remote
