#include "keeper/attempt/readiness.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "os/port.hpp"
#include "output/masker.hpp"
#include "store/manifest.hpp"

namespace palms::keeper {
namespace {

constexpr Millis longest_port_pause{500};
constexpr Millis longest_command_pause{2000};
// After this long, a line that has no newline counts as whole.
constexpr Millis open_line_quiet{150};
constexpr Millis longest_probe{30000};
// A server whose port is taken usually says so and exits, which tells its caller more.
constexpr Millis wait_on_taken_port{10000};

Millis longer(Millis pause, Millis longest) {
  return std::min(pause * 5 / 4, longest);
}

}  // namespace

Readiness::Readiness(os::Loop& loop, runner::Runner& runner, const protocol::Launch& launch,
                     Capture& capture, Handlers handlers)
    : ready_(launch.contract.ready),
      shown_(launch.manifest.contract.ready),
      secrets_(store::secrets_of(launch.contract)),
      runner_(runner),
      capture_(capture),
      handlers_(std::move(handlers)),
      quiet_(loop),
      port_timer_(loop),
      command_timer_(loop) {
  watch_ = capture.watch(ready_.pattern, [this](std::uint64_t, std::string_view) {
    matched_ = true;
    return false;
  });
}

void Readiness::before_start() {
  const auto port = static_cast<std::uint16_t>(ready_.port);
  if (port == 0 || !os::port_accepts(port)) return;
  const auto holder = os::port_holder(port);
  port_taken_ =
      fmt::format("port {} was held before the start by {}", port,
                  holder ? fmt::format("pid {} ({})", holder->id.pid, one_line(holder->name, 40))
                         : "a process that this user cannot see");
}

void Readiness::start_probes() {
  if (!ready_.command.empty())
    command_timer_.start(Millis(20), [this] { probe_command(Millis(50)); });
  if (port_taken_.empty()) {
    if (ready_.port != 0) probe_port(Millis(10));
  } else if (ready_.pattern.empty() && ready_.command.empty()) {
    port_timer_.start(wait_on_taken_port, handlers_.on_never_ready);
  }
}

void Readiness::stop_probes() {
  quiet_.stop();
  port_timer_.stop();
  command_timer_.stop();
  probe_.reset();
}

void Readiness::on_output() {
  if (matched_) return pass();
  if (passed_ || ready_.pattern.empty()) return;
  quiet_.start(open_line_quiet, [this] {
    if (capture_.open_line_matches(ready_.pattern)) pass();
  });
}

void Readiness::on_exit() {
  if (!awaited()) return;
  capture_.catch_up();
  if (capture_.open_line_matches(ready_.pattern)) pass();
}

void Readiness::pass() {
  if (std::exchange(passed_, true)) return;
  stop_probes();
  handlers_.on_ready();
}

void Readiness::probe_port(Millis pause) {
  port_timer_.start(pause, [this, pause] {
    if (os::port_accepts(static_cast<std::uint16_t>(ready_.port))) return pass();
    probe_port(longer(pause, longest_port_pause));
  });
}

void Readiness::probe_command(Millis pause) {
  probe_ =
      runner_.run_helper(ready_.command, longest_probe, [this, pause](const std::string& trouble) {
        if (trouble.empty()) return pass();
        last_trouble_ = one_line(output::mask(trouble, secrets_), 200);
        command_timer_.start(
            pause, [this, pause] { probe_command(longer(pause, longest_command_pause)); });
      });
}

std::string Readiness::remark() const {
  if (!awaited()) return {};
  std::vector<std::string> reasons;
  if (!ready_.pattern.empty())
    reasons.push_back(fmt::format("no line has matched \"{}\"", one_line(shown_.pattern, 60)));
  if (ready_.port != 0) {
    reasons.push_back(port_taken_.empty()
                          ? fmt::format("port {} accepts no connection", ready_.port)
                          : port_taken_);
  }
  if (!ready_.command.empty()) {
    reasons.push_back("ready.command has not passed" +
                      (last_trouble_.empty() ? "" : " (" + last_trouble_ + ")"));
  }
  return fmt::format("It is not ready: {}.", fmt::join(reasons, ", and "));
}

}  // namespace palms::keeper
