#include "cli/render.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "base/text.hpp"
#include "cli/layout.hpp"
#include "cli/live_line.hpp"

namespace palms::cli {
namespace {

task::Record record_full_of(const std::string& text) {
  return {.task_id = text,
          .run_id = "r7k2m9x4qd3v",
          .status = task::Status::Terminated,
          .exit_code = 143,
          .summary = text,
          .output = text,
          .stop = task::Stop{.by = text, .reason = text},
          .leftovers = {{1, text}},
          .log = {text},
          .prompt = text,
          .warnings = {text},
          .changed_files = {1, {text}},
          .next = text,
          .command = text,
          .cwd = text,
          .caller = text,
          .history = {{WallTime(), text, text}}};
}

std::string every_rendering(const task::Record& record, const Style& style) {
  return render_record(record, style) + render_details(record, style) +
         render_list({&record, 1}, WallTime(), style) +
         render_notice({.run = record, .lines = {record.summary}}, style) +
         render_progress({.latest_line = record.summary}, style);
}

TEST(Render, NoControlCharacterGetsThrough) {
  for (const std::string control : {"\033", "\r", "\a", "\x7f", "\xc2\x9b", "\x9b"}) {
    const auto text = every_rendering(record_full_of("x" + control + "y"), {});
    EXPECT_THAT(text, testing::Not(testing::HasSubstr(control)));
  }
}

TEST(Render, AStopIsNotRedAndAFailureIs) {
  auto record = record_full_of("x");
  const auto red = testing::HasSubstr("\033[31m");
  EXPECT_THAT(every_rendering(record, {.colour = true}), testing::Not(red));
  record.status = task::Status::Failure;
  EXPECT_THAT(every_rendering(record, {.colour = true}), red);
}

TEST(Render, AListFitsTheTerminalAndKeepsTheId) {
  std::string wide;
  for (int i = 0; i < 100; ++i) wide += "語a";
  const auto record = record_full_of(wide);
  for (std::size_t columns = 60; columns < 130; ++columns) {
    const auto table = render_list({&record, 1}, WallTime(), {.columns = columns});
    EXPECT_THAT(table, testing::HasSubstr(record.run_id));
    for (const auto line : split(table, '\n')) EXPECT_LE(width_of(line), columns) << line;
  }
}

TEST(Render, TheLiveLineLeavesTheLastColumnFree) {
  const client::Progress progress{.elapsed = Millis(3'725'000),
                                  .latest_line = "語語語語語語 compiling"};
  EXPECT_EQ(render_progress(progress, {}), "RUNNING 1:02:05  語語語語語語 compiling");
  for (std::size_t columns = 1; columns < 50; ++columns) {
    EXPECT_LT(width_of(render_progress(progress, {.columns = columns})), columns);
  }
}

TEST(Layout, CountsColumnsAndCutsBetweenCharacters) {
  EXPECT_EQ(width_of("aé語"), 4U);
  EXPECT_EQ(fit("aé語", 4), "aé語");
  EXPECT_EQ(fit("a語語", 3), "a…");
  EXPECT_THAT(wrap("one two three", 7), testing::ElementsAre("one two", "three"));
}

}  // namespace
}  // namespace palms::cli
