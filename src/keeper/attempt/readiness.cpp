#include "keeper/attempt/readiness.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "os/port.hpp"
#include "output/masker.hpp"

namespace palms::keeper {
namespace {

constexpr Millis longest_port_pause{500};
constexpr Millis longest_command_pause{2000};
// After this long, a line that has no newline counts as whole.
constexpr Millis open_line_quiet{150};
constexpr Millis longest_probe{30000};
// A probe that waits for its server must not hold up the start for long.
constexpr Millis longest_probe_before_start{3000};
// A server whose port is taken usually says so and exits, which tells its caller more. And one may
// open another port some time before the one that counts.
constexpr Millis block_watch_interval{1000};
constexpr int looks_until_blocked = 9;
// A reloader closes the port for a moment at each change, which is no news.
constexpr Millis port_watch_interval{1000};
constexpr int misses_until_unready = 3;

Millis longer(Millis pause, Millis longest) {
  return std::min(pause * 5 / 4, longest);
}

}  // namespace

Readiness::Readiness(const RunContext& run, const task::Contract& contract, Handlers handlers)
    : run_(run),
      contract_(contract),
      ready_(contract.ready),
      handlers_(std::move(handlers)),
      quiet_(run.loop),
      port_timer_(run.loop),
      url_timer_(run.loop),
      command_timer_(run.loop),
      block_timer_(run.loop) {
  if (ready_.port != 0) port_.emplace(run, contract, static_cast<std::uint16_t>(ready_.port));
  if (!ready_.url.empty()) url_.emplace(run, contract);
  watch_pattern();
}

void Readiness::watch_pattern() {
  watch_ = run_.capture.watch(ready_.pattern, [this](std::uint64_t, std::string_view) {
    matched_ = true;
    return false;
  });
}

void Readiness::before_start(std::function<void()> then) {
  if (port_) port_->before_start();
  if (url_) url_->port().before_start();
  if (ready_.command.empty()) return then();
  probe_ = run_.runner.run_helper(contract_, ready_.command, longest_probe_before_start,
                                  [this, go_on = std::move(then)](const std::string& trouble) {
                                    command_passed_before_ = trouble.empty();
                                    go_on();
                                  });
}

void Readiness::start_probes() {
  if (!ready_.command.empty())
    command_timer_.start(Millis(20), [this] { probe_command(Millis(50)); });
  if (port_) probe_port(Millis(10));
  if (url_) probe_url(Millis(10));
  if (port_ || url_ || command_passed_before_) watch_for_block(0);
}

void Readiness::stop() {
  stopped_ = true;
  stop_probes();
}

void Readiness::stop_probes() {
  for (auto* timer : {&quiet_, &port_timer_, &url_timer_, &command_timer_, &block_timer_})
    timer->stop();
  if (url_) url_->cancel();
  probe_.reset();
}

void Readiness::on_output() {
  if (std::exchange(matched_, false) && !was_ready_) return meet(&Met::pattern);
  if (was_ready_ || met_.pattern || ready_.pattern.empty()) return;
  quiet_.start(open_line_quiet, [this] {
    if (run_.capture.open_line_matches(ready_.pattern)) meet(&Met::pattern);
  });
}

void Readiness::on_exit() {
  if (!awaited()) return;
  run_.capture.catch_up();
  if (!was_ready_ && run_.capture.open_line_matches(ready_.pattern)) meet(&Met::pattern);
}

void Readiness::await_pattern_again() {
  if (!std::exchange(was_ready_, false)) return;
  passed_ = false;
  met_ = {};
  watch_pattern();
  handlers_.on_unready();
}

void Readiness::meet(bool Met::* condition) {
  met_.*condition = true;
  const bool all = (met_.pattern || ready_.pattern.empty()) && (met_.port || !port_) &&
                   (met_.url || !url_) && (met_.command || ready_.command.empty());
  if (all || !ready_.all) pass();
}

void Readiness::pass() {
  if (std::exchange(passed_, true)) return;
  was_ready_ = true;
  port_has_served_ = port_ ? met_.port : met_.url;
  stop_probes();
  if (!port_ && !url_ && !ready_.command.empty())
    ports_when_ready_ = os::ports_of(run_.runner.processes()).ports;
  if (!stopped_ && (port_ || url_ || !ports_when_ready_.empty())) watch_port(0);
  handlers_.on_ready();
}

void Readiness::probe_port(Millis pause) {
  port_timer_.start(pause, [this, pause] {
    port_->serves() ? meet(&Met::port) : probe_port(longer(pause, longest_port_pause));
  });
}

void Readiness::probe_url(Millis pause) {
  url_timer_.start(pause, [this, pause] {
    url_->ask([this, pause](bool passed) {
      passed ? meet(&Met::url) : probe_url(longer(pause, longest_port_pause));
    });
  });
}

void Readiness::probe_command(Millis pause) {
  const auto on_done = [this, pause](const std::string& trouble) {
    if (trouble.empty() && !command_passed_before_) return meet(&Met::command);
    command_passed_before_ = trouble.empty();
    last_trouble_ = one_line(output::mask(trouble, run_.secrets), 200);
    command_timer_.start(pause,
                         [this, pause] { probe_command(longer(pause, longest_command_pause)); });
  };
  probe_ = run_.runner.run_helper(contract_, ready_.command, longest_probe, on_done);
}

bool Readiness::is_blocked() const {
  std::vector<bool> blocked;
  if (!ready_.pattern.empty()) blocked.push_back(false);
  if (port_) blocked.push_back(!met_.port && port_->is_blocked());
  if (url_) blocked.push_back(!met_.url && url_->port().is_blocked());
  if (!ready_.command.empty()) blocked.push_back(command_passed_before_);
  const auto count = std::count(blocked.begin(), blocked.end(), true);
  return ready_.all ? count > 0 : count == std::ssize(blocked);
}

void Readiness::watch_for_block(int looks) {
  block_timer_.start(block_watch_interval, [this, looks] {
    const int blocked_for = is_blocked() ? looks + 1 : 0;
    watch_for_block(blocked_for % looks_until_blocked);
    if (blocked_for == looks_until_blocked) handlers_.on_never_ready();
  });
}

bool Readiness::port_is_open() {
  if (!port_ && !url_)
    return std::ranges::includes(os::ports_of(run_.runner.processes()).ports, ports_when_ready_);
  auto& port = port_ ? *port_ : url_->port();
  if (port_has_served_) return port.still_serves();
  // Another condition came first. A port that has never been open cannot have closed.
  port_has_served_ = port.serves();
  return true;
}

void Readiness::watch_port(int misses) {
  port_timer_.start(port_watch_interval, [this, misses] {
    if (port_is_open()) return watch_port(0);
    if (misses + 1 < misses_until_unready) return watch_port(misses + 1);
    if (port_ || url_) return become_unready();
    // The port that has closed may be one that does not matter.
    probe_ = run_.runner.run_helper(contract_, ready_.command, longest_probe_before_start,
                                    [this](const std::string& trouble) {
                                      passed_ = false;
                                      trouble.empty() ? pass() : become_unready();
                                    });
  });
}

void Readiness::become_unready() {
  passed_ = false;
  met_ = {.pattern = true};  // a line is not waited for again
  start_probes();
  handlers_.on_unready();
}

std::string Readiness::port_taken() const {
  if (port_) return port_->taken();
  return url_ ? url_->port().taken() : "";
}

std::string Readiness::remark() const {
  if (!awaited()) return {};
  std::vector<std::string> reasons;
  if (!ready_.pattern.empty() && !met_.pattern) {
    const auto& shown = run_.launch.manifest.contract.ready.pattern;  // masked
    reasons.push_back(fmt::format("no line has matched \"{}\"", one_line(shown, 60)));
  }
  if (port_ && !met_.port) reasons.push_back(port_->trouble());
  if (url_ && !met_.url) reasons.push_back(url_->trouble());
  if (command_passed_before_) {
    reasons.emplace_back("ready.command passed before the start, so it shows nothing of this run");
  } else if (!ready_.command.empty() && !met_.command) {
    reasons.push_back("ready.command has not passed" +
                      (last_trouble_.empty() ? "" : " (" + last_trouble_ + ")"));
  }
  return fmt::format("It is {} ready: {}.", was_ready_ ? "no longer" : "not",
                     fmt::join(reasons, ", and "));
}

}  // namespace palms::keeper
