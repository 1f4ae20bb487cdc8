#include "mcp/replies.hpp"

#include <gtest/gtest.h>

#include <set>
#include <string>

namespace palms::mcp {
namespace {

using task::Status;

task::Record sample_run(int number, Status status, std::size_t output_bytes) {
  return {.run_id = "r" + std::to_string(number),
          .status = status,
          .summary = std::string(100, 's'),
          .output = std::string(output_bytes, 'o'),
          .log = {std::string(80, 'p')}};
}

void add_run(client::Reply& reply, const task::Record& run) {
  reply.runs.push_back(run);
  reply.receipts.push_back({run.run_id, true});
}

void add_notice(client::Reply& reply, const task::Record& run) {
  reply.notices.push_back({.run = run});
  reply.receipts.push_back({run.run_id, true});
}

std::set<std::string> marked_as_told(const client::Reply& reply) {
  std::set<std::string> ids;
  for (const auto& receipt : reply.receipts) ids.insert(receipt.run_id);
  return ids;
}

TEST(Replies, KeepTheOutputOfAFailureBeforeThatOfASuccess) {
  client::Reply reply;
  add_run(reply, sample_run(0, Status::Success, 4096));
  add_run(reply, sample_run(1, Status::Failure, 4096));
  const auto body = runs_body(reply, task::Detail::Event, reply_budget, "ask");
  EXPECT_FALSE(body["runs"][0].contains("output"));
  EXPECT_TRUE(body["runs"][0].contains("next"));
  EXPECT_TRUE(body["runs"][1].contains("output"));
  EXPECT_FALSE(body.contains("more"));
}

TEST(Replies, NeverCutTheOutputThatOneRunAskedFor) {
  client::Reply reply;
  add_run(reply, sample_run(0, Status::Success, 50000));
  const auto body = runs_body(reply, task::Detail::Event, reply_budget, "ask");
  EXPECT_EQ(text_of(body["runs"][0], "output").size(), 50000U);
}

TEST(Replies, MarkExactlyTheRunsThatTheyShow) {
  client::Reply reply;
  for (int i = 0; i < 200; ++i) {
    add_run(reply, sample_run(i, i == 199 ? Status::Failure : Status::Success, 4096));
  }
  const auto body = runs_body(reply, task::Detail::Event, reply_budget, "ask");
  std::set<std::string> shown;
  for (const auto& run : body["runs"]) shown.insert(text_of(run, "run_id"));
  EXPECT_LE(dump_json(body).size(), reply_budget);
  EXPECT_TRUE(shown.contains("r199"));
  EXPECT_EQ(shown, marked_as_told(reply));
  EXPECT_EQ(body["next"], "ask");
}

TEST(Replies, MarkExactlyTheNoticesThatTheyShow) {
  client::Reply reply;
  add_run(reply, sample_run(0, Status::Failure, 4096));
  const auto before = reply;
  for (int i = 1; i < 40; ++i) add_notice(reply, sample_run(i, Status::Failure, 500));
  auto body = record_body(reply);
  put_notices(body, reply, before);
  std::set<std::string> shown{"r0"};
  for (const auto& notice : body["notices"]) shown.insert(text_of(notice["run"], "run_id"));
  EXPECT_LE(dump_json(body).size(), reply_budget);
  EXPECT_GT(shown.size(), 1U);
  EXPECT_EQ(shown, marked_as_told(reply));
  EXPECT_TRUE(body.contains("more_notices"));
}

}  // namespace
}  // namespace palms::mcp
