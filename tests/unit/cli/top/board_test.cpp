#include "cli/top/board.hpp"

#include <gtest/gtest.h>

#include <cstdint>
#include <string>
#include <vector>

#include "cli/layout.hpp"

namespace palms::cli {
namespace {

std::vector<client::RunSnapshot> running(const std::vector<std::string>& ids) {
  std::vector<client::RunSnapshot> snapshots;
  snapshots.reserve(ids.size());
  for (const auto& id : ids) {
    snapshots.push_back({.record = {.task_id = id, .run_id = id, .summary = id, .command = id},
                         .latest_line = id,
                         .load = client::Load{12800, std::uint64_t{3} << 40}});
  }
  return snapshots;
}

TEST(Board, TheSelectionStaysWithItsRun) {
  Board board;
  board.set_runs(running({"a", "b"}));
  board.press("j");
  board.set_runs(running({"new", "a", "b"}));
  board.press("s");
  EXPECT_EQ(board.press("y"), "b");
}

TEST(Board, AConfirmationIsForTheRunThatWasAskedAbout) {
  Board board;
  board.set_runs(running({"a", "b"}));
  board.press("s");
  board.set_runs(running({"b"}));
  EXPECT_EQ(board.press("y"), "a");
  EXPECT_EQ(board.press("y"), std::nullopt);
}

TEST(Board, PastedTextStopsNothing) {
  Board board;
  board.set_runs(running({"a"}));
  EXPECT_EQ(board.press("sync"), std::nullopt);
  EXPECT_EQ(board.press("yesterday"), std::nullopt);
}

void expect_to_fit(Board& board, os::TerminalSize size) {
  const auto rows = board.render(size, false, {});
  EXPECT_EQ(rows.size(), size.rows);
  for (const auto& row : rows) {
    EXPECT_EQ(printable(row), row);
    EXPECT_LT(width_of(row), size.columns) << row;
  }
}

TEST(Board, EveryViewFitsEverySize) {
  const std::string text = "\033[2J語語語語\xff\r\n" + std::string(90, 'x');
  Board board;
  board.set_runs(running(std::vector<std::string>(30, text)));
  for (const auto* keys : {"G", "\r", "g", "s"}) {
    board.press(keys);
    board.set_log({.lines = {text, "", text}, .open_line = text, .cut = true});
    for (const std::size_t columns : {1, 2, 3, 20, 61, 80, 130}) {
      for (const std::size_t rows : {1, 2, 3, 15, 24}) expect_to_fit(board, {columns, rows});
    }
  }
}

}  // namespace
}  // namespace palms::cli
