#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/json.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/random.hpp"
#include "runner/slurm/job_end.hpp"
#include "runner/slurm/queue_watch.hpp"
#include "runner/slurm/spool.hpp"
#include "task/slurm_options.hpp"
#include "task/verdict.hpp"

namespace palms::runner::slurm {
namespace {

using namespace std::chrono_literals;
using task::Status;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

enum class Left { Nothing, Start, Zero, Killed, InterruptedZero };

// Long after the end. An empty state is a job that the controller has forgotten.
JobEvidence evidence_of(Left left, const std::string& state) {
  JobEvidence evidence{.final_age = 1h};
  if (!state.empty()) evidence.state = {.state = state};
  evidence.final_answers = !evidence.state || evidence.state->has_ended() ? 2 : 0;
  if (left != Left::Nothing) evidence.start = 0;
  if (left == Left::Killed)
    evidence.outcome = {.exit = task::Exit{137, "SIGKILL"}, .memory_was_short = true};
  if (left == Left::Zero || left == Left::InterruptedZero)
    evidence.outcome = {.exit = task::Exit{0}, .interrupted = left == Left::InterruptedZero};
  return evidence;
}

// Running stands for no decision.
Status status_of(const JobEvidence& evidence, bool stopped = false) {
  const auto end = decide_end(evidence);
  if (!end) return Status::Running;
  task::Lifecycle lifecycle;
  lifecycle.on(task::event::Started{});
  if (stopped) lifecycle.on(task::event::StopAsked{{Status::Superseded, "me"}});
  EXPECT_EQ(lifecycle.on(task::event::JobEnded{*end}), task::Effect::CleanUp);
  const auto verdict = task::judge({}, lifecycle.history(), {});
  EXPECT_EQ(verdict.stop.has_value(), task::state_of(verdict.status) == task::State::Killed);
  return verdict.status;
}

TEST(JobEnd, TheOutcomeDecidesAndTheStateExplainsTheRest) {
  using enum Status;
  const std::pair<std::string, std::array<Status, 5>> table[] = {
      // By what the job has left: Nothing, Start, Zero, Killed, InterruptedZero.
      {"PENDING", {Running, Running, Success, Running, Running}},
      {"RUNNING", {Running, Running, Success, Running, Running}},
      {"COMPLETING", {Running, Running, Success, Running, Running}},
      {"A_NEW_STATE", {Running, Running, Success, Running, Running}},
      {"COMPLETED", {Lost, Lost, Success, Signaled, Signaled}},
      {"FAILED", {Lost, Lost, Success, Signaled, Signaled}},
      {"CANCELLED", {Terminated, Terminated, Success, Signaled, Terminated}},
      {"TIMEOUT", {Timeout, Timeout, Success, Signaled, Timeout}},
      {"DEADLINE", {Timeout, Timeout, Success, Signaled, Timeout}},
      {"OUT_OF_MEMORY", {OutOfMemory, OutOfMemory, Success, OutOfMemory, OutOfMemory}},
      {"PREEMPTED", {Signaled, Signaled, Success, Signaled, Signaled}},
      {"NODE_FAIL", {Lost, Lost, Success, Signaled, Lost}},
      {"", {Lost, Lost, Success, Signaled, Signaled}}};
  for (const auto& [state, statuses] : table) {
    for (std::size_t left = 0; left < statuses.size(); ++left)
      EXPECT_EQ(status_of(evidence_of(static_cast<Left>(left), state)), statuses[left])
          << state << " " << left;
  }
}

TEST(JobEnd, WithoutAnAnswerOnlyTheOutcomeIsAnEnd) {
  const auto unanswered = [](Left left) {
    auto evidence = evidence_of(left, "");
    evidence.final_answers = 0;
    evidence.outcome_age = 1h;
    return status_of(evidence);
  };
  EXPECT_EQ(unanswered(Left::Start), Status::Running);
  EXPECT_EQ(unanswered(Left::InterruptedZero), Status::Running);
  EXPECT_EQ(unanswered(Left::Zero), Status::Success);
  EXPECT_EQ(unanswered(Left::Killed), Status::Signaled);
}

TEST(JobEnd, AnEarlierStartDecidesNothing) {
  for (const auto& [state, status] :
       {std::pair{"PENDING", Status::Running}, {"CANCELLED", Status::Terminated}}) {
    auto evidence = evidence_of(Left::Zero, state);
    evidence.state->restarts = 1;
    EXPECT_EQ(status_of(evidence), status);
  }
}

TEST(JobEnd, ALateFileAndAJobThatMayResumeAreWaitedFor) {
  auto late = evidence_of(Left::Start, "COMPLETED");
  late.final_age = 60s;
  EXPECT_EQ(status_of(late), Status::Running);
  auto preempted = evidence_of(Left::InterruptedZero, "PREEMPTED");
  preempted.final_answers = 1;
  EXPECT_EQ(status_of(preempted), Status::Running);
}

TEST(JobEnd, AStopIsTheCauseOnlyOfTheCancellationThatItSent) {
  auto cancelled = evidence_of(Left::InterruptedZero, "CANCELLED");
  EXPECT_EQ(status_of(cancelled, true), Status::Terminated);
  cancelled.cancel_tried = true;
  EXPECT_EQ(status_of(cancelled, true), Status::Superseded);
  cancelled.outcome->interrupted = false;
  EXPECT_EQ(status_of(cancelled, true), Status::Success);
}

TEST(JobEnd, SlurmsNoticeExplainsAForgottenJob) {
  auto evidence = evidence_of(Left::InterruptedZero, "");
  evidence.slurm_output =
      "slurmstepd: error: *** JOB 7 ON n CANCELLED AT 1 DUE TO TIME LIMIT ***\n";
  EXPECT_EQ(status_of(evidence), Status::Timeout);
}

TEST(SlurmText, AJobIsKnownByItsFolder) {
  const auto jobs = parse_squeue(
      "CLUSTER: east\n"
      "7|RUNNING|0|0|/a/train.sh|None|\n"
      "8|PENDING|2|0|/a|b\n9|FAILED|0|0|c/.palms-job-x/job.sh|ReqNodeNotAvail, Nodes:n[1-2]|\n");
  ASSERT_EQ(jobs.size(), 1U);
  const auto& job = jobs.at(".palms-job-x");
  EXPECT_EQ(job.id + job.state + job.reason, "8PENDINGReqNodeNotAvail, Nodes:n[1-2]");
  EXPECT_EQ(job.restarts, 2);
}

TEST(SlurmText, SbatchAndSacct) {
  const auto submitted = parse_sbatch("You have 3 hours left\n12;east\n");
  EXPECT_EQ(submitted->id + submitted->cluster, "12east");
  EXPECT_FALSE(parse_sbatch(""));
  EXPECT_EQ(parse_sacct("CANCELLED by 1000\n")->cancelled_by, "1000");
  EXPECT_FALSE(parse_sacct("RUNNING\n"));
  EXPECT_FALSE(parse_sacct(""));
}

TEST(QueueWatch, AfterAMinuteAnAnswerLastsAMinute) {
  EXPECT_EQ(answer_lifetime(0s), 1s);
  EXPECT_EQ(answer_lifetime(40s), 10s);
  EXPECT_EQ(answer_lifetime(60s), 60s);
  EXPECT_EQ(answer_lifetime(100h), 60s);
}

TEST(Spool, WithoutAReaderItKeepsTheStartAndTheEnd) {
  const JobFolder folder(os::join(::testing::TempDir(), ".palms-job-" + os::random_name(12)));
  ASSERT_TRUE(folder.create());
  SpoolWriter writer(folder, 0, 0);
  writer.write("first" + std::string(3 << 20, '.') + "last");
  SpoolReader reader(folder, 0);
  std::string text;
  for (std::string piece; !(piece = reader.read()).empty();) text += piece;
  EXPECT_TRUE(text.starts_with("first") && text.ends_with("last"));
  EXPECT_NE(text.find("did not arrive"), std::string::npos);
  EXPECT_EQ(reader.offset(), writer.bytes());
  EXPECT_LE(writer.bytes() - reader.dropped_bytes(), 1U << 20);
  EXPECT_EQ(folder.numbers_after("output.0.").size(), 1U);
  folder.remove();
}

std::string refusal_of(Json request) {
  request.emplace("script", "true");
  request["slurm"] = true;
  const auto contract = task::parse_contract(request);
  return contract ? "" : contract.error().message;
}

TEST(SlurmOptions, WhatWouldBreakTheRunIsRefusedByName) {
  using Words = std::vector<std::string>;
  const std::pair<Words, std::string> refused[] = {
      {{"--wait"}, "--wait"},      {{"-HW"}, "--wait"},
      {{"--arr=1-3"}, "--array"},  {{"-a1-3"}, "--array"},
      {{"-o", "x"}, "--output"},   {{"--wrap", "x"}, "--wrap"},
      {{"-p", "a", ":"}, "\":\""}, {{"--exclusive", "train.sh"}, "train.sh"}};
  for (const auto& [words, name] : refused)
    EXPECT_THAT(refusal_of({{"sbatch_args", words}}), HasSubstr(name));
  const Words fine{"-p", "gpu", "-Jwow", "--wait-all-nodes=1", "--time", "5", "-H", "--export=ALL"};
  EXPECT_EQ(refusal_of({{"sbatch_args", fine}}), "");
  EXPECT_THAT(refusal_of({{"script", "#SBATCH --array=1-9\ntrue"}}), HasSubstr("--array"));
  EXPECT_THAT(refusal_of({{"interactive", "pty"}}), HasSubstr("interactive cannot"));
  EXPECT_THAT(refusal_of({{"port", "auto"}}), HasSubstr("port cannot"));
  EXPECT_THAT(refusal_of({{"ready", {{"port", 80}}}}), HasSubstr("ready.port cannot"));
  EXPECT_THAT(refusal_of({{"guard", {{"mode", "stage"}}}}), HasSubstr("stage\" cannot"));
}

TEST(SlurmOptions, DirectivesEndAtTheFirstCommand) {
  const auto directives = task::directives_in(
      "#!/bin/bash\r\n\r\n##SBATCH -W\r\n#SBATCH -J \"a b\" -c 2 # why\r\nmake\r\n#SBATCH -W\r\n");
  ASSERT_EQ(directives->size(), 1U);
  EXPECT_THAT(directives->front().words, ElementsAre("-J", "a b", "-c", "2"));
}

}  // namespace
}  // namespace palms::runner::slurm
