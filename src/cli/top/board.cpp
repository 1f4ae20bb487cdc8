// The Board's state and keys.
#include "cli/top/board.hpp"

#include <algorithm>
#include <initializer_list>
#include <limits>
#include <utility>

#include "cli/keystrokes.hpp"

namespace palms::cli {
namespace {

bool is_any(std::string_view key, std::initializer_list<std::string_view> keys) {
  return std::ranges::find(keys, key) != keys.end();
}

// In rows, downwards.
std::ptrdiff_t motion_of(std::string_view key, std::ptrdiff_t page) {
  constexpr std::ptrdiff_t all_the_way = std::numeric_limits<int>::max();
  if (is_any(key, {"k", "\033[A", "\033OA"})) return -1;
  if (is_any(key, {"j", "\033[B", "\033OB"})) return 1;
  if (is_any(key, {"b", "\033[5~"})) return -page;
  if (is_any(key, {" ", "\033[6~"})) return page;
  if (is_any(key, {"g", "\033[H", "\033OH", "\033[1~"})) return -all_the_way;
  if (is_any(key, {"G", "\033[F", "\033OF", "\033[4~"})) return all_the_way;
  return 0;
}

std::size_t moved(std::size_t from, std::ptrdiff_t by) {
  return static_cast<std::size_t>(
      std::max<std::ptrdiff_t>(static_cast<std::ptrdiff_t>(from) + by, 0));
}

}  // namespace

const client::RunSnapshot* Board::selected() const {
  return selected_ < snapshots_.size() ? &snapshots_[selected_] : nullptr;
}

void Board::set_runs(std::vector<client::RunSnapshot> snapshots) {
  const auto run_id = selected() == nullptr ? "" : selected()->record.run_id;
  snapshots_ = std::move(snapshots);
  for (std::size_t i = 0; i < snapshots_.size(); ++i) {
    const auto& record = snapshots_[i].record;
    if (record.run_id == run_id) selected_ = i;
    if (log_ && record.run_id == log_->run.run_id) log_->run = record;
  }
  selected_ = std::min(selected_, moved(snapshots_.size(), -1));
}

std::optional<std::string> Board::log_wanted() const {
  if (!log_ || (log_->rows_back > 0 && !log_->lines.empty())) return std::nullopt;
  return log_->run.run_id;
}

void Board::set_log(const client::Recent& recent) {
  if (!log_) return;
  auto& lines = log_->lines = recent.lines;
  // To fetch it would hold up the view for as long as the link is slow.
  if (const auto& run = log_->run; !run.host.empty())
    lines = {"[the output is on " + run.host + ": palms log " + run.run_id + "]"};
  if (recent.cut)
    lines.insert(lines.begin(), "[earlier lines: palms log " + log_->run.run_id + "]");
  if (!recent.open_line.empty()) lines.push_back(recent.open_line);
}

std::optional<std::string> Board::press(std::string_view bytes) {
  message_.clear();
  if (const auto asked = std::exchange(to_stop_, std::nullopt)) {
    closed_ = bytes == "\x03";
    return is_any(bytes, {"y", "Y", "y\r"}) ? std::optional(asked->run_id) : std::nullopt;
  }
  // What came along with the key that asks was typed or pasted before the question could be seen.
  for (const auto key : split_keys(bytes)) {
    if (!to_stop_ && !closed_) press_key(key);
  }
  return std::nullopt;
}

void Board::press_key(std::string_view key) {
  if (log_ && is_any(key, {"q", "\033", "h", "\033[D", "\033OD"})) {
    log_.reset();
  } else if (is_any(key, {"q", "\x03"})) {
    closed_ = true;
  } else if (key == "s") {
    ask_to_stop();
  } else if (is_any(key, {"\r", "\n", "l", "\033[C", "\033OC"})) {
    if (!log_ && selected() != nullptr) log_ = Log{selected()->record};
  } else {
    move(motion_of(key, static_cast<std::ptrdiff_t>(page_)));
  }
}

void Board::move(std::ptrdiff_t rows) {
  if (log_) {
    log_->rows_back = moved(log_->rows_back, -rows);
  } else {
    selected_ = std::min(moved(selected_, rows), moved(snapshots_.size(), -1));
  }
}

void Board::ask_to_stop() {
  const auto* snapshot = selected();
  if (snapshot == nullptr) return;
  if (snapshot->stoppable() && (!log_ || log_->run.run_id == snapshot->record.run_id)) {
    to_stop_ = snapshot->record;
  } else {
    message_ = "It has already ended.";
  }
}

}  // namespace palms::cli
