// Finds the moment at which a server is ready, and the one at which its port has closed again.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "keeper/attempt/port_check.hpp"
#include "keeper/attempt/url_probe.hpp"
#include "keeper/run_context.hpp"

namespace palms::keeper {

class Readiness {
 public:
  struct Handlers {
    std::function<void()> on_ready;
    std::function<void()> on_unready;
    std::function<void()> on_never_ready;  // it runs on, and waiting for it is unlikely to help
  };

  // `contract` outlives this.
  Readiness(const RunContext& run, const task::Contract& contract, Handlers handlers);

  // Sees which probes pass without the command. `then` may come from this call.
  void before_start(std::function<void()> then);
  void start_probes();
  void stop();
  void on_output();
  // A line that came before the exit counts, read or not, and with or without its newline.
  void on_exit();
  // The command is to start afresh within this attempt, as a requeued job does.
  void await_pattern_again();

  bool awaited() const { return ready_.any() && !passed_; }
  // Names the stranger that has the port; else empty.
  std::string port_taken() const;
  // A sentence for the summary of a live run, or nothing.
  std::string remark() const;

 private:
  // The conditions that have held since the run was last not ready.
  struct Met {
    bool pattern = false;
    bool port = false;
    bool url = false;
    bool command = false;
  };

  void watch_pattern();
  void stop_probes();
  void meet(bool Met::* condition);
  void pass();
  void probe_port(Millis pause);
  void probe_url(Millis pause);
  void probe_command(Millis pause);
  void watch_for_block(int looks);
  bool is_blocked() const;
  void watch_port(int misses);
  bool port_is_open();
  void become_unready();

  RunContext run_;
  const task::Contract& contract_;
  const task::Readiness& ready_;
  Handlers handlers_;
  std::optional<PortCheck> port_;
  std::optional<UrlProbe> url_;
  os::Timer quiet_;
  os::Timer port_timer_;
  os::Timer url_timer_;
  os::Timer command_timer_;
  os::Timer block_timer_;
  std::unique_ptr<runner::Helper> probe_;
  Capture::Watch watch_;
  Met met_;
  bool matched_ = false;  // set from inside the digest, and acted on after it
  bool passed_ = false;
  bool stopped_ = false;
  bool was_ready_ = false;
  bool port_has_served_ = false;
  std::set<std::uint16_t> ports_when_ready_;
  bool command_passed_before_ = false;  // it counts once it has failed
  std::string last_trouble_;            // of ready.command
};

}  // namespace palms::keeper
