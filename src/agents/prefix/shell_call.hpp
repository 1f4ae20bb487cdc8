// One call of the client's shell tool, run under a keeper.
#pragma once

#include <list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "agents/prefix/ending.hpp"
#include "agents/prefix/relay.hpp"
#include "client/session.hpp"
#include "client/wait/link.hpp"
#include "os/signals.hpp"

namespace palms::agents {

class ShellCall {
 public:
  // `command` is the agent's own. `caller` may be empty. A `sandboxed` call that cannot be recorded
  // runs standalone.
  ShellCall(std::string command, std::string caller, bool sandboxed);

  // The code to exit with, or nothing when the script has not run and is still to be run. Signals
  // are handled from the start of the run for as long as this object lives.
  std::optional<int> run(const std::vector<std::string>& shell_arguments);

  // After an exception, whether the script may have started.
  bool handed_over() const { return handed_over_; }

 private:
  bool launch(const std::vector<std::string>& shell_arguments);
  void watch_signals();
  void on_signal(const os::SignalInfo& signal);
  bool is_outsider(std::int64_t pid) const;
  void on_reply(const protocol::Reply& reply);
  void flush();
  bool never_started() const;
  int conclude();
  void acknowledge(task::Record record);

  std::string command_;
  bool sandboxed_;
  bool standalone_ = false;
  std::string declaration_id_;  // empty unless the command kills
  client::Session session_;
  std::list<os::SignalWatch> watches_;
  std::unique_ptr<client::Link> link_;
  OutputRelay relay_;
  std::optional<UndeclaredSignal> signal_;  // the first, until the keeper says what it came to
  bool signal_was_undeclared_ = false;
  bool handed_over_ = false;
  bool heard_from_keeper_ = false;
};

}  // namespace palms::agents
