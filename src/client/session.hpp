// One caller's dealings with PALMS, for the length of one command or tool call.
//
// The calls in client/ block, and run the session's loop while they wait. A session belongs to one
// thread; concurrent calls each have their own.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.hpp"
#include "os/loop.hpp"
#include "store/config.hpp"

namespace palms::store {
class State;
}

namespace palms::client {

class DaemonConnection;

// How `next` and error messages spell a call.
enum class Dialect { CommandLine, Mcp };

struct SessionOptions {
  Dialect dialect = Dialect::CommandLine;
  std::string folder;       // the caller's; by default this process's
  std::string caller;       // an id that the client sent with the call
  std::string client_name;  // the MCP client, which a stop then names beside the caller
  Millis patience{10000};   // for another process's transaction
};

class GuardSession;

class Session {
 public:
  explicit Session(SessionOptions options = {});
  ~Session();

  // For what a hook has announced of this call. Call it before the caller or folder is used.
  void act_for(std::string caller, std::string folder);

  Dialect dialect() const { return options_.dialect; }
  const std::string& folder() const { return options_.folder; }
  const std::string& workspace();
  const std::string& caller();
  // The `by` of a stop that this session asks for.
  std::string author();

  // The state folder and its database, opened on first use.
  Result<store::State*> state();
  Result<const store::Config*> config();
  GuardSession& guard();
  os::Loop& loop() { return loop_; }
  Millis patience() const { return options_.patience; }

  struct Daemon {
    std::shared_ptr<DaemonConnection> line;
    bool too_slow = false;  // it has been waited for in vain, which a session does once
  };
  Daemon& daemon() { return daemon_; }

  // Ends the present wait and every later one, and no run. Any thread may call it.
  void end_wait();
  bool wait_ended() const { return wait_ended_; }

  // Marks the notices that this session is about to deliver, so that no other one does.
  const std::string& token();
  // Whether `token` is that of another session which can still deliver.
  bool is_rival(const std::string& token) const;
  // The token, once: for whoever takes it off the subscriptions. Empty when none was handed out.
  std::string retire_token();

 private:
  SessionOptions options_;
  os::Loop loop_;
  os::Waker waker_;
  std::atomic<bool> wait_ended_ = false;
  std::optional<std::string> workspace_;
  std::optional<std::string> caller_;
  std::optional<Result<std::unique_ptr<store::State>>> state_;
  std::optional<Result<store::Config>> config_;
  std::unique_ptr<GuardSession> guard_;
  std::string token_;
  Daemon daemon_;
};

// The nearest folder at or above `folder` that has a .git; else `folder`. Links are resolved.
std::string workspace_of(const std::string& folder);

}  // namespace palms::client
