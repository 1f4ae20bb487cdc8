#include "os/tree_tracker.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/gtest.h>

#include "os/fake_process_table.hpp"

namespace palms::os {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;
using Pid = FakeProcessTable::Pid;

// A keeper in a user's terminal session, and its command.
struct TrackedRun {
  static constexpr std::string_view mark = "RUN=1";

  TrackedRun() {
    table.entries.at(command).variable = mark;
    tracker.add_child(table.process(command).id, std::string(mark));
    table.process(command).session = command;
    table.process(command).name = "sh";
  }

  Pid start_keeper() {
    const auto pid = table.fork(terminal);
    table.process(pid).name = "palms";
    return pid;
  }

  std::vector<Pid> members() {
    std::vector<Pid> pids;
    for (const auto& process : tracker.members()) pids.push_back(process.id.pid);
    return pids;
  }

  // In the order of the real thing: a scan, and only then the wait.
  void collect_command() {
    const auto id = table.process(command).id;
    table.end(command);
    tracker.refresh();
    table.wait_for(command);
    tracker.release_child(id);
  }

  // fork, setsid, fork and exit, all between two scans.
  Pid daemonize(Pid parent) {
    const auto middle = table.fork_into_new_session(parent);
    const auto daemon = table.fork(middle);
    table.vanish(middle);
    return daemon;
  }

  FakeProcessTable table;
  Pid terminal = table.fork_into_new_session(FakeProcessTable::launcher);
  Pid keeper = start_keeper();
  Pid command = table.fork(keeper);
  TreeTracker tracker{table, table.process(keeper)};
};

struct TreeTracking : testing::Test, TrackedRun {};

TEST(TreeTrackerInASandbox, FindsItsTreeWithoutTheList) {
  for (const bool hides_children : {false, true}) {
    TrackedRun run;
    auto& table = run.table;
    table.hides_list = true;
    table.hides_children = hides_children;
    table.process(run.command).group = run.command;
    const auto middle = table.fork(run.command);
    const auto orphan = table.fork(middle);
    table.vanish(middle);
    table.fork(run.terminal);
    std::vector expected{run.command, orphan};
    if (!hides_children) expected.push_back(table.fork_into_new_session(run.command));
    EXPECT_THAT(run.members(), testing::UnorderedElementsAreArray(expected));
    EXPECT_THAT(run.tracker.ended_children(), IsEmpty());
  }
}

TEST_F(TreeTracking, ListsParentsFirstWhateverTheirPids) {
  const auto passing = table.fork(command);
  const auto parent = table.fork(command);
  table.vanish(passing);
  const auto child = table.fork(parent);
  ASSERT_LT(child, parent);
  EXPECT_THAT(members(), ElementsAre(command, parent, child));
  EXPECT_TRUE(table.watched.contains(table.process(child).id));
}

TEST_F(TreeTracking, FollowsParentsWhereTheSystemHasNoSerials) {
  table.tells_serials = false;
  const auto child = table.fork_into_new_session(command);
  table.fork(terminal);
  EXPECT_THAT(members(), ElementsAre(command, child));
}

TEST_F(TreeTracking, RemembersAMemberThatHasCutEveryTie) {
  const auto child = table.fork_into_new_session(command);
  table.entries.at(child).variable.clear();
  tracker.refresh();
  collect_command();
  const auto found = tracker.members();
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].id.pid, child);
  EXPECT_EQ(found[0].parent, FakeProcessTable::launcher);
}

TEST_F(TreeTracking, FindsTheOrphanOfAnUnseenMiddleInItsEndedLeadersSession) {
  const auto middle = table.fork(command);
  const auto orphan = table.fork(middle);
  table.entries.at(orphan).hidden = true;
  table.vanish(middle);
  collect_command();
  EXPECT_THAT(members(), ElementsAre(orphan));
}

TEST_F(TreeTracking, FindsADetachedOrphanByItsParentsSerial) {
  const auto middle = table.fork(command);
  tracker.refresh();
  const auto orphan = table.fork_into_new_session(middle);
  table.entries.at(orphan).hidden = true;
  table.vanish(middle);
  EXPECT_THAT(members(), UnorderedElementsAre(command, orphan));
}

TEST_F(TreeTracking, FindsADaemonAndItsWorkersByTheMark) {
  const auto daemon = daemonize(command);
  const auto worker = table.fork(daemon);
  table.entries.at(worker).hidden = true;
  EXPECT_THAT(members(), UnorderedElementsAre(command, daemon, worker));
}

TEST_F(TreeTracking, LosesADaemonForAsLongAsItsMarkIsHidden) {
  const auto daemon = daemonize(command);
  table.entries.at(daemon).hidden = true;
  EXPECT_THAT(members(), ElementsAre(command));
  table.entries.at(daemon).hidden = false;
  EXPECT_THAT(members(), UnorderedElementsAre(command, daemon));
}

TEST_F(TreeTracking, ScansAgainWhenAMemberForksAndEndsDuringAScan) {
  const auto last = table.fork_into_new_session(command);
  table.entries.at(last).hidden = true;
  collect_command();
  Pid heir = 0;
  table.during_next_listing = [&](auto& rows) {
    heir = table.fork_into_new_session(last);
    table.vanish(last);
    std::erase_if(rows, [&](const auto& row) { return row.process.id.pid == last; });
  };
  const auto found = members();
  EXPECT_THAT(found, ElementsAre(heir));
}

TEST_F(TreeTracking, LeavesAStrangerWithAMembersPidAndSessionNumber) {
  collect_command();
  const auto stranger = table.fork_into_new_session(terminal);
  ASSERT_EQ(stranger, command);
  table.fork(stranger);
  EXPECT_THAT(members(), IsEmpty());
}

TEST_F(TreeTracking, LeavesStrangersThatWereGivenTheMark) {
  const auto application = table.fork(FakeProcessTable::launcher);
  const auto servers_worker = table.fork_into_new_session(terminal);
  for (const auto pid : {application, servers_worker}) table.entries.at(pid).variable = mark;
  EXPECT_THAT(members(), ElementsAre(command));
}

TEST_F(TreeTracking, LeavesWhatAMemberDebugs) {
  const auto debugger = table.fork(command);
  const auto stranger = table.fork(terminal);
  table.entries.at(stranger).row.debugged = true;
  table.process(stranger).parent = debugger;
  EXPECT_THAT(members(), ElementsAre(command, debugger));
  table.tells_serials = false;
  EXPECT_THAT(members(), ElementsAre(command, debugger));
}

TEST_F(TreeTracking, ListsAnInnerRunsOrphanUnderItsKeeper) {
  const auto inner = daemonize(command);
  table.process(inner).name = "palms";
  const auto shell = table.fork_into_new_session(inner);
  table.process(shell).name = "sh";
  const auto server = table.fork(shell);
  tracker.refresh();
  table.vanish(shell);
  const auto found = tracker.members();
  EXPECT_THAT(members(), ElementsAre(command, inner, server));
  EXPECT_EQ(found.back().parent, inner);
  table.vanish(inner);
  EXPECT_EQ(tracker.members().back().parent, FakeProcessTable::launcher);
}

TEST_F(TreeTracking, NamesAChildToWaitForOnlyOnceAScanHasSeenItsEnd) {
  table.end(command);
  EXPECT_THAT(tracker.ended_children(), IsEmpty());
  tracker.refresh();
  EXPECT_THAT(tracker.ended_children(), ElementsAre(table.process(command).id));
}

TEST_F(TreeTracking, FreezesWhatIsForkedMeanwhileAndThawsWhatIsToBeSpared) {
  const auto helper = table.fork(command);
  Pid late = 0;
  table.before_next_signal = [&] {
    late = table.fork_into_new_session(command);
    table.process(helper).name = "helper";
  };
  tracker.freeze([&] {
    auto found = tracker.members();
    std::erase_if(found, [](const Process& process) { return process.name == "helper"; });
    return found;
  });
  std::vector<Pid> suspended;
  for (const auto& [pid, entry] : table.entries) {
    if (entry.suspended) suspended.push_back(pid);
  }
  EXPECT_THAT(suspended, UnorderedElementsAre(command, late));
}

// Forks, new sessions and exits at random, among members and strangers. Returns the true members.
std::set<Pid> live_at_random(TrackedRun& run, bool scan_after_each) {
  std::set<Pid> ours{run.command};
  std::vector<Pid> living{run.command, run.table.fork(run.terminal)};
  for (int steps = *rc::gen::inRange(1, 60); steps > 0 && !living.empty(); --steps) {
    const auto pid = *rc::gen::elementOf(living);
    const auto step = *rc::gen::inRange(0, 3);
    if (step == 0) {
      const bool is_command = run.table.process(pid).parent == run.keeper;
      is_command ? run.collect_command() : run.table.vanish(pid);
      std::erase(living, pid);
      ours.erase(pid);
    } else {
      living.push_back(step == 1 ? run.table.fork(pid) : run.table.fork_into_new_session(pid));
      run.table.entries.at(living.back()).hidden = *rc::gen::arbitrary<bool>();
      if (ours.contains(pid)) ours.insert(living.back());
    }
    if (scan_after_each || *rc::gen::inRange(0, 8) == 0) run.tracker.refresh();
  }
  return ours;
}

RC_GTEST_PROP(TreeTrackingAtRandom, NeverClaimsAStrangerHoweverLateItScans, (bool serials)) {
  TrackedRun run;
  run.table.tells_serials = serials;
  const auto ours = live_at_random(run, false);
  for (const auto pid : run.members()) RC_ASSERT(ours.contains(pid));
}

RC_GTEST_PROP(TreeTrackingAtRandom, LosesNoneWhenItScansAfterEachEvent, (bool serials)) {
  TrackedRun run;
  run.table.tells_serials = serials;
  const auto ours = live_at_random(run, true);
  std::set<Pid> listed;
  for (const auto& process : run.tracker.members()) {
    RC_ASSERT(!ours.contains(process.parent) || listed.contains(process.parent));
    listed.insert(process.id.pid);
  }
  RC_ASSERT(listed == ours);
}

}  // namespace
}  // namespace palms::os
