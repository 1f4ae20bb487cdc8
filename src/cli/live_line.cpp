#include "cli/live_line.hpp"

#include <fmt/format.h>

#include <chrono>

#include "cli/console.hpp"
#include "cli/layout.hpp"
#include "client/query/usual.hpp"
#include "os/system.hpp"
#include "os/terminal.hpp"

namespace palms::cli {
namespace {

constexpr Millis first_draw_delay{150};  // a quick command shows no flicker
constexpr Millis tick{1000};

constexpr std::string_view erase_line = "\r\033[K";
// Terminals disagree on some characters' widths, and a line that wrapped could not be erased.
constexpr std::string_view wrapping_off = "\033[?7l";
constexpr std::string_view wrapping_on = "\033[?7h";

std::string clock_time(Millis elapsed) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(elapsed).count();
  if (seconds < 3600) return fmt::format("{}:{:02}", seconds / 60, seconds % 60);
  return fmt::format("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

}  // namespace

LiveLine::LiveLine(client::Session& session, client::WaitOptions& wait, Options options)
    : session_(session),
      timer_(session.loop()),
      draws_(!options.json && can_redraw(os::standard_error())) {
  if (!draws_ && !options.stream) return;
  wait.on_progress = [this, options](const client::Progress& progress) {
    if (options.stream && !progress.text.empty()) {
      erase();
      print_aside(printable_lines(progress.text));
    }
    if (draws_) update(progress);
  };
}

LiveLine::~LiveLine() {
  erase();
}

void LiveLine::update(const client::Progress& progress) {
  latest_ = progress;
  reported_at_ = os::awake_now();
  if (drawn_) {
    draw();
  } else if (!timer_.active()) {
    timer_.start(first_draw_delay, [this] { draw(); });
  }
}

void LiveLine::draw() {
  auto now = latest_;
  now.elapsed += os::awake_now() - reported_at_;
  timer_.start(tick - now.elapsed % tick, [this] { draw(); });
  if (os::in_background(os::standard_error())) return;
  if (!usual_.contains(now.run_id)) usual_[now.run_id] = client::usual_time(session_, now.run_id);
  const auto line = render_progress(now, style_of(os::standard_error()), usual_[now.run_id]);
  // The cursor waits at the start, where the echo of a Ctrl-C cannot spill onto a second row.
  print_aside(fmt::format("{}{}{}{}\r", erase_line, wrapping_off, line, wrapping_on));
  drawn_ = true;
}

void LiveLine::erase() {
  if (drawn_ && !os::in_background(os::standard_error())) print_aside(erase_line);
  drawn_ = false;
}

std::string render_progress(const client::Progress& progress, const Style& style,
                            std::optional<Millis> usual) {
  if (progress.status == task::Status::Queued) usual.reset();
  const auto percent = client::percent_of_usual(progress.elapsed, usual);
  const auto share =
      percent ? fmt::format(" ({}% of the usual {})", *percent, clock_time(*usual)) : "";
  const auto room = style.columns.value_or(os::TerminalSize{}.columns) - 1;
  const auto lead =
      fit(fmt::format("{} {}{}  ", name_of(progress.status), clock_time(progress.elapsed), share),
          room);
  const auto latest = fit(printable(progress.latest_line), room - width_of(lead));
  return style.paint(Tone::Active, lead) + style.paint(Tone::Faint, latest);
}

}  // namespace palms::cli
