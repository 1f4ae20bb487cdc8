#include "task/lifecycle.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

#include "task/verdict.hpp"

namespace palms::task {
namespace {

using namespace std::chrono_literals;

Event stop_by(std::string by, Status status = Status::Terminated) {
  return event::StopAsked{{status, std::move(by), "", {}}};
}

Event declared_by(const std::string& by, ExpectedKill::Scope scope, Millis until) {
  return event::KillExpected{{by, scope, {Status::Terminated, by, "", {}}, until}};
}

Verdict verdict_after(const std::vector<Event>& events) {
  Lifecycle lifecycle;
  lifecycle.on(event::Started{});
  for (const auto& happened : events) lifecycle.on(happened);
  EXPECT_EQ(lifecycle.on(event::TreeGone{}), Effect::Finish);
  return judge({}, lifecycle.history(), {});
}

// Every kind of event, some twice, in a random order; then what is sure to come in the end.
std::vector<Event> random_history(std::mt19937& random) {
  const std::vector<Exit> exits{{0},
                                {1},
                                {143},
                                {255},
                                {143, "SIGTERM"},
                                {137, "SIGKILL"},
                                {138, "SIGUSR1"},
                                {139, "SIGSEGV", "SIGSEGV"}};
  const auto any_exit = [&] {
    return event::Exited{exits[random() % exits.size()], Millis(random() % 100)};
  };
  std::vector<Event> events{
      event::Started{},
      event::NotStarted{Status::StartError, ""},
      event::BecameReady{},
      event::BecameUnready{},
      event::TreeGone{},
      any_exit(),
      any_exit(),
      stop_by("first"),
      stop_by("second"),
      stop_by("deadline", Status::Timeout),
      stop_by("replacer", Status::Superseded),
      declared_by("expect", ExpectedKill::Scope::AnyEnd, Millis(random() % 100)),
      declared_by("kill", ExpectedKill::Scope::KillEnd, Millis(random() % 100))};
  std::ranges::shuffle(events, random);
  events.erase(events.begin() + static_cast<std::ptrdiff_t>(random() % events.size()),
               events.end());
  if (random() % 4 != 0) events.insert(events.begin(), event::Started{});
  events.insert(events.end(), {event::Started{}, any_exit(), event::TreeGone{}, stop_by("late")});
  return events;
}

// What a keeper would have written down and seen, from the effects alone.
struct Written {
  int outcomes = 0;
  std::vector<Stop> stops;
  std::vector<ExpectedKill> declarations;
  std::optional<event::Exited> exit;
};

Written play(Lifecycle& lifecycle, const std::vector<Event>& events) {
  Written written;
  for (const auto& happened : events) {
    const auto effect = lifecycle.on(happened);
    EXPECT_TRUE(written.outcomes == 0 || effect == Effect::None) << "an effect after the outcome";
    if (effect == Effect::StopTree || effect == Effect::StopQueued) {
      EXPECT_FALSE(written.exit) << "a stop took effect after the exit";
      written.stops.push_back(std::get<event::StopAsked>(happened).stop);
    }
    if (effect == Effect::Note)
      written.declarations.push_back(std::get<event::KillExpected>(happened).kill);
    if (effect == Effect::CleanUp) written.exit = std::get<event::Exited>(happened);
    if (effect == Effect::Finish || effect == Effect::StopQueued) ++written.outcomes;
  }
  return written;
}

bool a_declaration_explains(const Written& written) {
  if (!written.exit) return false;
  const auto& [exit, at] = *written.exit;
  if (exit.code == 0 || !exit.crash.empty()) return false;
  const bool by_a_kill = exit.code == 143 || exit.code == 137 || exit.code == 255;
  return std::ranges::any_of(written.declarations, [&, when = at](const ExpectedKill& kill) {
    return when <= kill.until && (by_a_kill || kill.scope == ExpectedKill::Scope::AnyEnd);
  });
}

TEST(Lifecycle, AnyOrderGivesOneOutcomeAndKilledOnlyWithAStopRecord) {
  std::vector<Status> seen;
  for (unsigned seed = 0; seed < 20000 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Lifecycle lifecycle;
    const auto written = play(lifecycle, random_history(random));
    const auto verdict = judge({}, lifecycle.history(), {});

    EXPECT_EQ(written.outcomes, 1);
    EXPECT_LE(written.stops.size(), 1U);
    const bool killed = state_of(verdict.status) == State::Killed;
    EXPECT_EQ(killed, !written.stops.empty() || a_declaration_explains(written));
    ASSERT_EQ(killed, verdict.stop.has_value());
    if (!written.stops.empty()) {
      EXPECT_EQ(verdict.status, written.stops[0].status);
      EXPECT_EQ(verdict.stop->by, written.stops[0].by);
    }
    if (std::ranges::find(seen, verdict.status) == seen.end()) seen.push_back(verdict.status);
  }
  EXPECT_EQ(seen.size(), 8U) << "every ended status but SKIPPED and LOST";
}

TEST(Lifecycle, AStopOutranksTheExitCodeThatItCauses) {
  EXPECT_EQ(verdict_after({stop_by("me"), event::Exited{{0}, 1ms}}).status, Status::Terminated);
  EXPECT_EQ(verdict_after({event::Exited{{0}, 1ms}, stop_by("me")}).status, Status::Success);
}

TEST(Lifecycle, RepeatingADeclarationShortensItsWindow) {
  const auto scope = ExpectedKill::Scope::KillEnd;
  const Event killed = event::Exited{{143, "SIGTERM"}, 5s};
  EXPECT_EQ(verdict_after({declared_by("call", scope, 60s), killed}).status, Status::Terminated);
  EXPECT_EQ(verdict_after({declared_by("call", scope, 60s), declared_by("call", scope, 2s), killed})
                .status,
            Status::Signaled);
}

}  // namespace
}  // namespace palms::task
