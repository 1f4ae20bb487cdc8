#include "task/lifecycle.hpp"

#include <algorithm>
#include <array>
#include <string_view>

namespace palms::task {
namespace {

constexpr std::size_t most_expected_kills = 256;

struct Transition {
  Phase next;
  Effect effect;
};

// An empty cell ignores the event.
using Cell = std::optional<Transition>;
using Row = std::array<Cell, std::variant_size_v<Event>>;

constexpr std::array<Row, 7> transitions = [] {
  using enum Phase;
  using enum Effect;
  constexpr auto to = [](Phase next, Effect effect) { return Cell(Transition{next, effect}); };
  constexpr Cell no;
  // clang-format off
  return std::array<Row, 7>{{
      //                  Started                NotStarted         BecameReady          BecameUnready          StopAsked                      KillExpected       Exited                   TreeGone           Retrying                 JobEnded
      /* Pending    */ {{to(Running, Announce), to(Ended, Finish), no,                  no,                    to(Ended, StopQueued),         to(Pending, Note), no,                      no,                no,                      no}},
      /* Running    */ {{no,                    no,                to(Ready, Announce), no,                    to(Stopping, StopTree),        to(Running, Note), to(CleaningUp, CleanUp), no,                no,                      to(CleaningUp, CleanUp)}},
      /* Ready      */ {{no,                    no,                no,                  to(Running, Announce), to(Stopping, StopTree),        to(Ready, Note),   to(CleaningUp, CleanUp), no,                no,                      to(CleaningUp, CleanUp)}},
      /* Stopping   */ {{no,                    no,                no,                  no,                    no,                            no,                to(CleaningUp, CleanUp), no,                no,                      to(CleaningUp, CleanUp)}},
      /* CleaningUp */ {{no,                    no,                no,                  no,                    to(CleaningUp, StopLeftovers), no,                no,                      to(Ended, Finish), to(BackingOff, BackOff), no}},
      /* BackingOff */ {{to(Running, Announce), to(Ended, Finish), no,                  no,                    to(Ended, StopQueued),         no,                no,                      no,                no,                      no}},
      /* Ended      */ {{no,                    no,                no,                  no,                    no,                            no,                no,                      no,                no,                      no}},
  }};
  // clang-format on
}();

bool covers(const ExpectedKill& kill, const event::Exited& exited) {
  const auto& exit = exited.exit;
  const auto sends = [&](std::string_view signal) {
    return std::ranges::count(kill.signals, signal) > 0;
  };
  if (exited.at > kill.until || !exit.crash.empty()) return false;
  if (sends(exit.signal)) return true;
  // The out-of-memory killer ends a command in the same way.
  const bool forced = exit.signal == "SIGKILL" || exit.code == 137;
  if (forced && !kill.signals.empty() && !sends("SIGKILL")) return false;
  switch (kill.scope) {
    case ExpectedKill::Scope::AnyEnd: return true;
    case ExpectedKill::Scope::TaskkillEnd: return exit.code == 1 || looks_killed(exit);
    case ExpectedKill::Scope::KillEnd: return looks_killed(exit);
    case ExpectedKill::Scope::SignalEnd: break;
  }
  return false;
}

}  // namespace

Effect Lifecycle::on(const Event& event) {
  if (const auto* asked = std::get_if<event::StopAsked>(&event); asked != nullptr && !wanted_stop_)
    wanted_stop_ = asked->stop;
  const auto& cell = transitions.at(static_cast<std::size_t>(phase_)).at(event.index());
  if (!cell) return Effect::None;
  if (phase_ == Phase::BackingOff && !std::holds_alternative<event::StopAsked>(event)) {
    history_ = {};
    expected_kills_.clear();
  }
  remember(event);
  phase_ = cell->next;
  return cell->effect;
}

void Lifecycle::remember(const Event& event) {
  if (const auto* not_started = std::get_if<event::NotStarted>(&event)) {
    history_.not_started = *not_started;
  } else if (std::holds_alternative<event::BecameReady>(event)) {
    history_.was_ready = true;
  } else if (const auto* asked = std::get_if<event::StopAsked>(&event)) {
    if (phase_ != Phase::CleaningUp) history_.stop = asked->stop;
  } else if (const auto* declared = std::get_if<event::KillExpected>(&event)) {
    std::erase_if(expected_kills_,
                  [&](const ExpectedKill& old) { return old.id == declared->kill.id; });
    if (expected_kills_.size() == most_expected_kills)
      expected_kills_.erase(expected_kills_.begin());
    expected_kills_.push_back(declared->kill);
  } else if (const auto* exited = std::get_if<event::Exited>(&event)) {
    history_.exit = exited->exit;
    for (const auto& kill : expected_kills_) {  // the newest one names the author
      if (covers(kill, *exited)) history_.expected_kill = kill.stop;
    }
  } else if (const auto* ended = std::get_if<event::JobEnded>(&event)) {
    const auto& end = history_.job_end.emplace(ended->end);
    if (!end.follows_stop) history_.stop.reset();
    if (end.exit) remember(event::Exited{*end.exit, ended->at});
    if (end.status != Status::Terminated) return;
    history_.expected_kill = expected_kill_at(ended->at, "SIGTERM");
  }
}

Status Lifecycle::live_status() const {
  if (phase_ == Phase::Pending) return Status::Queued;
  return phase_ == Phase::Ready ? Status::Ready : Status::Running;
}

void Lifecycle::shorten_expected_kill(const std::string& id, Millis until) {
  const auto found = std::ranges::find(expected_kills_, id, &ExpectedKill::id);
  if (found != expected_kills_.end()) found->until = std::min(found->until, until);
}

std::optional<Stop> Lifecycle::expected_kill_at(Millis time, const std::string& signal) const {
  const auto found = std::find_if(
      expected_kills_.rbegin(), expected_kills_.rend(),
      [&](const ExpectedKill& open) { return covers(open, {{.signal = signal}, time}); });
  return found == expected_kills_.rend() ? std::nullopt : std::optional(found->stop);
}

bool looks_killed(const Exit& exit) {
  static constexpr std::array<std::string_view, 5> signals{"SIGHUP", "SIGINT", "SIGTERM", "SIGKILL",
                                                           "SIGPIPE"};
  // The last is -1 on Windows, which Stop-Process gives.
  static constexpr std::array<std::int64_t, 8> codes{129, 130, 137, 141, 143, 144, 255, 0xFFFFFFFF};
  if (!exit.signal.empty()) return std::ranges::find(signals, exit.signal) != signals.end();
  return std::ranges::find(codes, exit.code) != codes.end();
}

}  // namespace palms::task
