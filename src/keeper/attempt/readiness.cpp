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
// A server whose port is taken usually says so and exits, which tells its caller more.
constexpr Millis wait_on_stranger{10000};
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
      command_timer_(run.loop),
      stranger_timer_(run.loop) {
  if (ready_.port != 0)
    port_.emplace(run.runner, contract, static_cast<std::uint16_t>(ready_.port));
  watch_ = run.capture.watch(ready_.pattern, [this](std::uint64_t, std::string_view) {
    matched_ = true;
    return false;
  });
}

void Readiness::before_start(std::function<void()> then) {
  if (port_) port_->before_start();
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
  watch_for_stranger();
}

void Readiness::stop() {
  stopped_ = true;
  stop_probes();
}

void Readiness::stop_probes() {
  quiet_.stop();
  port_timer_.stop();
  command_timer_.stop();
  stranger_timer_.stop();
  probe_.reset();
}

void Readiness::on_output() {
  if (std::exchange(matched_, false) && !was_ready_) return pass();
  if (was_ready_ || ready_.pattern.empty()) return;
  quiet_.start(open_line_quiet, [this] {
    if (run_.capture.open_line_matches(ready_.pattern)) pass();
  });
}

void Readiness::on_exit() {
  if (!awaited()) return;
  run_.capture.catch_up();
  if (!was_ready_ && run_.capture.open_line_matches(ready_.pattern)) pass();
}

void Readiness::pass() {
  if (std::exchange(passed_, true)) return;
  was_ready_ = true;
  stop_probes();
  if (!port_ && !ready_.command.empty())
    ports_when_ready_ = os::ports_of(run_.runner.processes()).ports;
  if (!stopped_ && (port_ || !ports_when_ready_.empty())) watch_port(0);
  handlers_.on_ready();
}

void Readiness::probe_port(Millis pause) {
  port_timer_.start(pause, [this, pause] {
    port_has_served_ = port_->serves();
    if (port_has_served_) return pass();
    watch_for_stranger();
    probe_port(longer(pause, longest_port_pause));
  });
}

void Readiness::probe_command(Millis pause) {
  probe_ = run_.runner.run_helper(
      contract_, ready_.command, longest_probe, [this, pause](const std::string& trouble) {
        if (trouble.empty() && !command_passed_before_) return pass();
        command_passed_before_ = trouble.empty();
        last_trouble_ = one_line(output::mask(trouble, run_.secrets), 200);
        watch_for_stranger();
        command_timer_.start(
            pause, [this, pause] { probe_command(longer(pause, longest_command_pause)); });
      });
}

void Readiness::watch_for_stranger() {
  const bool blocked = ready_.any() && ready_.pattern.empty() &&
                       (!port_ || !port_->taken().empty()) &&
                       (ready_.command.empty() || command_passed_before_);
  if (!blocked) return stranger_timer_.stop();
  if (!stranger_timer_.active()) stranger_timer_.start(wait_on_stranger, handlers_.on_never_ready);
}

bool Readiness::port_is_open() {
  if (!port_) {
    const auto open = os::ports_of(run_.runner.processes()).ports;
    return std::ranges::includes(open, ports_when_ready_);
  }
  if (port_has_served_) return port_->still_serves();
  // Another condition came first. A port that has never been open cannot have closed.
  port_has_served_ = port_->serves();
  return true;
}

void Readiness::watch_port(int misses) {
  port_timer_.start(port_watch_interval, [this, misses] {
    if (port_is_open()) return watch_port(0);
    if (misses + 1 < misses_until_unready) return watch_port(misses + 1);
    const auto unless_it_passes = [this](const std::string& trouble) {
      passed_ = false;
      if (trouble.empty()) return pass();
      start_probes();
      handlers_.on_unready();
    };
    // Without ready.port, the port that has closed may be one that does not matter.
    if (port_) return unless_it_passes("closed");
    probe_ = run_.runner.run_helper(contract_, ready_.command, longest_probe_before_start,
                                    unless_it_passes);
  });
}

std::string Readiness::remark() const {
  if (!awaited()) return {};
  std::vector<std::string> reasons;
  if (!ready_.pattern.empty() && !was_ready_) {
    const auto& shown = run_.launch.manifest.contract.ready.pattern;  // masked
    reasons.push_back(fmt::format("no line has matched \"{}\"", one_line(shown, 60)));
  }
  if (port_) {
    reasons.push_back(port_->taken().empty()
                          ? fmt::format("port {} accepts no connection", ready_.port)
                          : port_->taken());
  }
  if (command_passed_before_) {
    reasons.emplace_back("ready.command passed before the start, so it shows nothing of this run");
  } else if (!ready_.command.empty()) {
    reasons.push_back("ready.command has not passed" +
                      (last_trouble_.empty() ? "" : " (" + last_trouble_ + ")"));
  }
  return fmt::format("It is {} ready: {}.", was_ready_ ? "no longer" : "not",
                     fmt::join(reasons, ", and "));
}

}  // namespace palms::keeper
