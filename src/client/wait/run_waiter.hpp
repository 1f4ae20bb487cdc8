// One wait on some runs, from its start to its reply.
#pragma once

#include <optional>
#include <vector>

#include "client/wait/link.hpp"
#include "client/wait/pattern_waiter.hpp"
#include "client/wait/wait.hpp"
#include "os/signals.hpp"

namespace palms::client {

class RunWaiter {
 public:
  // With `handle_signals`, they are caught from here on, so that none is missed during a launch.
  RunWaiter(Session& session, const WaitOptions& options, bool starts_run);

  // `is_new`: this process has just started its keeper. `needs_ready`: it has yet to be ready.
  void add(std::unique_ptr<Link> link, bool is_new, bool needs_ready);

  // Errc::NotFound when a run has vanished.
  Result<Reply> await();

 private:
  struct Watched {
    std::unique_ptr<Link> link;
    bool is_new = false;
    bool needs_ready = false;
    std::optional<task::Record> arrival;  // the record at the moment that Until::Ready was met
    std::unique_ptr<PatternWaiter> pattern;
    std::string seen;  // the lines of its output that the caller has had
  };

  void on_reply(Watched& watched, const protocol::Reply& reply);
  void on_signal(const os::SignalInfo& signal);
  bool has_arrived(const Watched& watched, const task::Record& record, bool never_ready) const;
  bool done() const;
  void wait(Reply& reply);
  void try_new_watchers();
  Result<Reply> conclude(Reply reply);

  Session& session_;
  const WaitOptions& options_;
  bool starts_run_;
  std::optional<os::SignalWatch> signals_;
  std::vector<std::unique_ptr<Watched>> watched_;
  std::optional<os::SignalInfo> interrupt_;
  bool has_news_ = true;
  bool prompted_ = false;  // a prompt, or a watch mode, ends every kind of wait
};

// Sets `already_seen`, and adds the receipt for a record that has ended.
void add_record(Session& session, Reply& reply, const Run& run, task::Record record,
                bool may_be_seen = true);

// For the reply's last record: leaves the `seen` lines out of its `output`, and has the rest count
// as seen once the reply is acknowledged.
void show_output_once(Reply& reply, const Run& run, const std::string& seen);

}  // namespace palms::client
