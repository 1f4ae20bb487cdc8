// A line to one run's keeper. It connects first and reads the folder after, so it misses no end,
// and it ends with the run's one outcome whatever becomes of the keeper.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "protocol/channel.hpp"
#include "protocol/messages.hpp"
#include "store/run.hpp"

namespace palms::protocol {

class Link {
 public:
  // `channel` leads to a keeper that this process started. Without one, the link connects.
  Link(os::Loop& loop, store::Run run, std::unique_ptr<Channel> channel = nullptr);

  const store::Run& run() const { return run_; }
  // The latest that the keeper or the folder has told.
  const std::optional<task::Record>& record() const { return record_; }
  bool ended() const { return record_ && record_->ended(); }
  // The run never started, or its folder is gone.
  bool vanished() const { return vanished_; }
  bool over() const { return ended() || vanished_; }
  // A stop cannot end the command.
  bool stuck() const { return stuck_; }
  // Why a live run's keeper has been out of reach for a while; else empty.
  const std::string& unreachable() const { return unreachable_; }

  // Every request is sent again after a new connection, so it must be safe to repeat.
  void send(const Request& request);
  // For one that is not, such as a keystroke. It is dropped while there is no connection.
  void send_once(const Request& request);
  // Whether each request of send() that gets an answer has had it.
  bool answered() const { return unanswered_ <= 0 || over(); }

  // Gets every reply from the keeper, after the link has taken note of it.
  std::function<void(const Reply&)> on_reply;
  // Comes when the status has changed or the link is over, however that was learnt.
  std::function<void()> on_change;

 private:
  void connect();
  void listen();
  void take(const Json& message);

  os::Loop& loop_;
  store::Run run_;
  std::unique_ptr<Channel> channel_;
  std::vector<Request> sent_;
  os::Timer retry_;
  Millis pause_{1};
  std::optional<task::Record> record_;
  int unanswered_ = 0;
  bool vanished_ = false;
  bool stuck_ = false;
  std::string unreachable_;
};

}  // namespace palms::protocol
