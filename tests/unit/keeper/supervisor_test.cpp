#include "keeper/supervisor.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <optional>

#include "keeper/fake_runner.hpp"
#include "os/fs.hpp"
#include "os/random.hpp"

namespace palms::keeper {
namespace {

using namespace std::chrono_literals;
using task::Phase;
using task::Status;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class Supervising : public ::testing::Test {
 public:
  ~Supervising() override { (void)os::remove_tree(launch.home.state); }

  void begin() {
    launch.manifest.contract = launch.contract;
    lock = folder().create(launch.manifest).value();
    supervisor.emplace(loop, launch, runner, peers, CallerStreams());
    supervisor->begin();
  }

  void advance(Millis time) {
    now += time;
    loop.recheck_timers();
    bool turned = false;
    os::Timer last(loop);
    last.start(0ms, [&] { turned = true; });
    loop.run_until([&] { return turned; });
  }

  void stop(std::string_view by) { supervisor->stop(Status::Terminated, by, "enough"); }

  void end(const task::Exit& exit) {
    runner.handlers.on_exit(exit);
    runner.handlers.on_gone();
  }

  store::RunFolder folder() const { return {launch.home, launch.manifest.run_id}; }
  Phase phase() const { return supervisor->lifecycle().phase(); }
  task::Record stored() const { return folder().look().outcome.value(); }

  Millis now{};
  os::Loop loop{[this] { return now; }};
  protocol::Launch launch{
      .home = {.state = ::testing::TempDir() + "palms-supervisor-" + os::random_name(8)},
      .manifest = {.run_id = store::new_run_id()},
      .contract = {.command = {"work"}}};
  testing::FakeRunner runner;
  Peers peers{{}};
  os::File lock;
  std::optional<Supervisor> supervisor;
};

TEST_F(Supervising, TheOutcomeIsStoredOnlyWhenTheTreeIsGone) {
  runner.prints = "error: no\n";
  begin();
  advance(90s);
  runner.handlers.on_exit({2});
  advance(1s);
  EXPECT_TRUE(folder().is_live());
  runner.handlers.on_gone();
  EXPECT_THAT(runner.calls, ElementsAre("start", "clean_up"));
  EXPECT_EQ(stored().status, Status::Failure);
  EXPECT_EQ(stored().duration, 90s);
  EXPECT_THAT(stored().output, HasSubstr("error: no"));
}

TEST_F(Supervising, AMissingProgramIsAStartError) {
  runner.start_error = Error{Errc::NotFound, "no such program"};
  begin();
  EXPECT_EQ(stored().status, Status::StartError);
  EXPECT_EQ(task::exit_code_for(stored()), 127);
}

TEST_F(Supervising, AStopWhilePendingStartsNothing) {
  const store::Manifest ahead{.run_id = store::new_run_id()};
  auto held = store::RunFolder(launch.home, ahead.run_id).create(ahead).value();
  launch.manifest.after = {ahead.run_id};
  begin();
  ASSERT_EQ(phase(), Phase::Pending);
  stop("me");
  held.close();
  advance(1h);
  EXPECT_THAT(runner.calls, IsEmpty());
  EXPECT_EQ(stored().status, Status::Terminated);
  EXPECT_EQ(stored().exit_code, std::nullopt);
}

TEST_F(Supervising, AStopWhileRunningIsWrittenDownAndOutranksTheExitCode) {
  begin();
  ASSERT_EQ(phase(), Phase::Running);
  stop("me");
  EXPECT_EQ(folder().events().history.back().detail, "by me: enough");
  end({0});
  EXPECT_THAT(runner.calls, ElementsAre("start", "stop", "clean_up"));
  EXPECT_EQ(stored().status, Status::Terminated);
}

TEST_F(Supervising, AStopWhileReadyEndsTheReadiness) {
  launch.contract.ready.pattern = "listening";
  runner.prints = "listening\n";
  begin();
  supervisor->capture().catch_up();
  ASSERT_EQ(phase(), Phase::Ready);
  stop("me");
  EXPECT_EQ(supervisor->record().status, Status::Running);
  end({143, "SIGTERM"});
  EXPECT_EQ(stored().stop->by, "me");
}

TEST_F(Supervising, AStopWhileStoppingKeepsTheFirstAuthor) {
  launch.contract.exit_criteria.max_duration = 1s;
  begin();
  stop("first");
  ASSERT_EQ(phase(), Phase::Stopping);
  stop("second");
  advance(1h);
  end({143, "SIGTERM"});
  EXPECT_THAT(runner.calls, ElementsAre("start", "stop", "clean_up"));
  EXPECT_EQ(stored().status, Status::Terminated);
  EXPECT_EQ(stored().stop->by, "first");
}

TEST_F(Supervising, AStopWhileCleaningUpIsWantedAndChangesNoStatus) {
  begin();
  runner.handlers.on_exit({1});
  ASSERT_EQ(phase(), Phase::CleaningUp);
  stop("late");
  EXPECT_EQ(supervisor->lifecycle().wanted_stop()->by, "late");
  runner.handlers.on_gone();
  EXPECT_EQ(stored().status, Status::Failure);
}

TEST_F(Supervising, TheWaitBetweenAttemptsDoublesAndAStopInItIsFinal) {
  launch.contract.retry.max = 9;
  begin();
  for (const auto wait : {1s, 2s, 4s}) {
    end({1});
    advance(wait - 1ms);
    EXPECT_EQ(phase(), Phase::BackingOff);
    advance(1ms);
    EXPECT_EQ(phase(), Phase::Running);
  }
  end({1});
  stop("me");
  advance(1h);
  EXPECT_EQ(std::ranges::count(runner.calls, "start"), 4);
  EXPECT_EQ(stored().status, Status::Terminated);
  EXPECT_EQ(stored().attempts.size(), 4);
}

TEST_F(Supervising, AStopWhileCleaningUpPreventsTheNextAttempt) {
  launch.contract.retry.max = 9;
  begin();
  runner.handlers.on_exit({1});
  stop("late");
  runner.handlers.on_gone();
  EXPECT_EQ(stored().status, Status::Failure);
}

TEST_F(Supervising, AServersCountStartsAgainAfterAMinute) {
  launch.contract.retry.max = 1;
  launch.contract.exit_criteria.until_stopped = true;
  begin();
  for (int crash = 0; crash < 3; ++crash) {
    advance(60s);
    end({1});
    advance(1s);
  }
  EXPECT_EQ(folder().live_notices().size(), 3);
  end({1});
  EXPECT_EQ(stored().attempts.size(), 4);
}

TEST_F(Supervising, TheDeadlineCountsAllAttemptsTogether) {
  launch.contract.retry.max = 1;
  launch.contract.exit_criteria.max_duration = 10s;
  begin();
  advance(7s);
  end({1});
  advance(1s);
  advance(3s);
  EXPECT_EQ(phase(), Phase::Stopping);
}

TEST_F(Supervising, AStopAfterTheEndChangesNoOutcome) {
  begin();
  end({0});
  ASSERT_EQ(phase(), Phase::Ended);
  stop("late");
  EXPECT_EQ(stored().status, Status::Success);
  EXPECT_EQ(supervisor->record().status, Status::Success);
}

TEST_F(Supervising, AnExitThatCameBeforeTheStopStandsThoughItWasNotYetSeen) {
  begin();
  runner.unseen_exit = task::Exit{3};
  stop("late");
  runner.handlers.on_gone();
  EXPECT_EQ(stored().status, Status::Failure);
  EXPECT_EQ(stored().exit_code, 3);
}

TEST_F(Supervising, TheDeadlineComesAtItsTimeAndNoSooner) {
  launch.contract.exit_criteria.max_duration = 3h;
  begin();
  advance(3h - 1ms);
  EXPECT_EQ(phase(), Phase::Running);
  advance(1ms);
  EXPECT_EQ(phase(), Phase::Stopping);
  end({143, "SIGTERM"});
  EXPECT_EQ(stored().status, Status::Timeout);
}

TEST_F(Supervising, AnExpectedKillCoversNoExitAfterItsWindow) {
  begin();
  supervisor->expect_kill({.id = "call", .any_end = true, .window = 60s, .by = "me"});
  advance(61s);
  end({143, "SIGTERM"});
  EXPECT_EQ(stored().status, Status::Signaled);
}

}  // namespace
}  // namespace palms::keeper
