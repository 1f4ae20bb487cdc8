// Finds the moment at which a server is ready. Its probes back off, and end when one has passed.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "keeper/capture.hpp"
#include "protocol/launch.hpp"
#include "runner/runner.hpp"

namespace palms::keeper {

class Readiness {
 public:
  struct Handlers {
    std::function<void()> on_ready;
    std::function<void()> on_never_ready;  // it runs on, and can never be ready
  };

  Readiness(os::Loop& loop, runner::Runner& runner, const protocol::Launch& launch,
            Capture& capture, Handlers handlers);

  void before_start();
  void start_probes();
  void stop_probes();
  void on_output();
  // A line that came before the exit counts, read or not, and with or without its newline.
  void on_exit();

  bool awaited() const { return ready_.any() && !passed_; }
  // Names the process that had the port first; empty when it was free.
  const std::string& port_taken() const { return port_taken_; }
  // A sentence for the summary of a live run, or nothing.
  std::string remark() const;

 private:
  void pass();
  void probe_port(Millis pause);
  void probe_command(Millis pause);

  const task::Readiness& ready_;
  const task::Readiness& shown_;  // masked
  std::vector<std::string> secrets_;
  runner::Runner& runner_;
  Capture& capture_;
  Handlers handlers_;
  os::Timer quiet_;
  os::Timer port_timer_;
  os::Timer command_timer_;
  std::unique_ptr<runner::Helper> probe_;
  Capture::Watch watch_;
  bool matched_ = false;
  bool passed_ = false;
  std::string port_taken_;
  std::string last_trouble_;  // of ready.command
};

}  // namespace palms::keeper
