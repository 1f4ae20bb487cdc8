// A connection to the daemon. Sending never waits, and every wait for an answer has a bound.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "guard/daemon/protocol.hpp"
#include "os/loop.hpp"
#include "protocol/channel.hpp"
#include "store/home.hpp"

namespace palms::client {

class DaemonConnection {
 public:
  DaemonConnection(os::Loop& loop, os::File socket)
      : loop_(loop), channel_(loop, std::move(socket)) {}

  // Errc::NotFound when there is no daemon.
  static Result<std::unique_ptr<DaemonConnection>> connect(os::Loop& loop, const store::Home& home);
  // Starts one where there is none, and does not wait for it. The state folder must exist.
  static Result<std::unique_ptr<DaemonConnection>> connect_or_start(os::Loop& loop,
                                                                    const store::Home& home);

  void send(const guard::daemon::Request& request);
  // Passes on what arrives until `is_last` says so, and says whether it did in time.
  bool await(Millis timeout, const std::function<bool(const guard::daemon::Reply&)>& is_last);
  bool closed() const { return closed_; }

 private:
  os::Loop& loop_;
  protocol::Channel channel_;
  std::vector<guard::daemon::Reply> unread_;
  bool listening_ = false;
  bool closed_ = false;
};

}  // namespace palms::client
