// Stands in for the keeper of one run on another machine: callers here talk to it as to a keeper.
//
// The contract is sent again on each new connection until the far machine has told of the run,
// which starts it at most once. Without the contract, as after a restart, the far machine is asked
// whether it has the run, and where it has not, it never will.
#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <optional>

#include "keeper/start_gate.hpp"
#include "os/endpoint.hpp"
#include "protocol/channel.hpp"
#include "remote/connection.hpp"
#include "remote/mirror.hpp"

namespace palms::remote {

class Proxy {
 public:
  // For the body of a HostMessage::Kind::Start.
  static Result<std::unique_ptr<Proxy>> launch(os::Loop& loop, Connection& connection,
                                               const Json& body);
  // For a run that an earlier gateway had. Null when it has ended or is gone.
  static std::unique_ptr<Proxy> resume(os::Loop& loop, Connection& connection,
                                       const store::Home& home, const std::string& run_id);

  void on_open();
  void on_down();
  void on_message(const protocol::HostMessage& message);

  const std::string& far_id() const { return mirror_.run().far_id; }
  bool needs_connection() const { return !outcome_ && !is_gated(); }
  bool is_awaited() const { return !peers_.empty(); }
  // Its outcome is stored and told, or its folder is gone.
  bool is_finished() const;
  void leave_if_removed();

 private:
  struct Peer {
    std::int64_t number = 0;
    std::unique_ptr<protocol::Channel> channel;
    int unanswered = 0;
    bool is_known_there = false;
    bool is_attached = false;
    bool has_sent_input = false;  // which it would send again on a new connection
  };

  Proxy(os::Loop& loop, Connection& connection, const store::Home& home, store::Manifest manifest,
        store::RemoteRun run);

  Result<> listen();
  void watch_owner();
  void admit(os::File socket);
  void serve(Peer& peer, const Json& message);
  void answer_here(Peer& peer, const protocol::Request& request);
  void stop(const protocol::request::Stop& stop);
  void abandon();
  void go();
  void follow();
  void take_reply(const protocol::HostMessage& message);
  void tell_unreachable(const std::string& cause);
  void tell_all(const protocol::Reply& reply);
  void end(task::Record outcome);
  void store_outcome();
  bool is_gated() const { return gate_ && gate_->waiting(); }

  os::Loop& loop_;
  Connection& connection_;
  store::HostFolder host_folder_;
  Mirror mirror_;
  std::optional<protocol::Launch> launch_;
  std::optional<keeper::StartGate> gate_;
  Json start_;  // what starts it there; null once that must not be sent any more
  bool may_have_started_ = true;
  bool has_waited_ = false;
  bool is_followed_ = false;  // on the present connection
  std::optional<os::Listener> listener_;
  std::list<Peer> peers_;
  std::unique_ptr<os::ExitWatch> owner_;
  std::optional<task::Record> outcome_;
  bool stored_ = false;
  std::string abandoned_by_;  // who gives it up unless its host answers
  os::Timer abandon_timer_{loop_};
  os::Timer next_follow_{loop_};  // while the host's name leads to another machine
  os::Timer timer_{loop_};        // to store the outcome again, and then to stop waiting for peers
};

}  // namespace palms::remote
