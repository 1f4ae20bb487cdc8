// A caller's line to one run. It connects first and reads the folder after, so it misses no end,
// and it ends with the run's one outcome whatever becomes of the keeper.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/json_fwd.hpp"
#include "client/lookup.hpp"
#include "store/channel.hpp"

namespace palms::client {

class Link {
 public:
  // `channel` leads to a keeper that this process started. Without one, the link connects.
  Link(os::Loop& loop, Run run, std::unique_ptr<store::Channel> channel = nullptr);

  const Run& run() const { return run_; }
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

  // Every message is sent again after a new connection, so it must be safe to repeat.
  void send(const Json& message);
  // For a message that gets an `answer`.
  void ask(const Json& message);
  bool answered() const { return unanswered_ <= 0 || over(); }

  void stop(task::Status status, const std::string& by, const std::string& reason);

  // Gets every message from the keeper, after the link has taken note of it.
  std::function<void(const Json&)> on_message;

 private:
  void connect();
  void listen();
  void take(const Json& message);

  os::Loop& loop_;
  Run run_;
  std::unique_ptr<store::Channel> channel_;
  std::vector<std::string> sent_;  // packed
  os::Timer retry_;
  Millis pause_{1};
  std::optional<task::Record> record_;
  int unanswered_ = 0;
  bool vanished_ = false;
  bool stuck_ = false;
  std::string unreachable_;
};

using Links = std::vector<std::unique_ptr<Link>>;

// Runs the loop until `done`, and says whether that came before the timeout.
bool run_until(os::Loop& loop, std::optional<Millis> timeout, const std::function<bool()>& done);

// Asks each live run's keeper for a fresh record, and waits a moment for the answers.
void refresh(os::Loop& loop, const std::vector<Link*>& links);

// The link's record, or failing that the folder's.
task::Record record_of(const Link& link);

}  // namespace palms::client
