#include "store/queue.hpp"

#include <utility>

#include "base/text.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "store/lost_tree.hpp"

namespace palms::store {
namespace {

// One word a line: "behind" and one run_id or none; or "all" and every unfinished one.
std::string place_path(const RunFolder& folder) {
  return os::join(folder.path(), "queue");
}

constexpr std::size_t most_place_bytes = std::size_t{1} << 20;

}  // namespace

Result<> take_place_in_queue(Sqlite& database, const RunFolder& folder, const std::string& queue) {
  auto rows = database.query(
      "SELECT run_id FROM runs WHERE queue = ? AND standing = 0 ORDER BY seq DESC LIMIT 1", queue);
  return os::write_file(place_path(folder), "behind\n" + (rows.next() ? rows.text(0) : ""));
}

bool has_place_in_queue(const RunFolder& folder) {
  return os::exists(place_path(folder));
}

std::set<std::string> awaited_runs(Sqlite& database) {
  // With no live run ahead of it, a missing folder rightly reads as the end of the queue.
  auto rows = database.query(
      "SELECT after FROM runs WHERE standing = 0 AND after IS NOT NULL UNION ALL "
      "SELECT run_id FROM (SELECT queue AS name, min(seq) AS first, max(seq) AS last FROM runs "
      "WHERE standing = 0 AND queue IS NOT NULL GROUP BY queue) "
      "CROSS JOIN runs ON seq BETWEEN first AND last AND queue = name");
  std::set<std::string> awaited;
  while (rows.next()) {
    const auto ids = rows.text(0);
    for (const auto id : split(ids, ' ')) awaited.emplace(id);
  }
  return awaited;
}

QueueWalk::QueueWalk(Home home, const RunFolder& own) : home_(std::move(home)), own_(own) {
  step_back_from(own);
}

void QueueWalk::step_back_from(const RunFolder& folder) {
  const auto text = os::read_file(place_path(folder), most_place_bytes).value_or("");
  complete_ = text.starts_with("all\n");
  for (const auto word : split(text, '\n')) {
    if (is_run_id(word)) unvisited_.emplace_back(word);
  }
}

std::optional<RunAhead> QueueWalk::if_unfinished(const std::string& run_id) const {
  const RunFolder folder(home_, run_id);
  const auto sighted = folder.look();
  if (sighted.as == Sighted::As::Live) return RunAhead{run_id};
  const bool lost = sighted.outcome && sighted.outcome->status == task::Status::Lost;
  if (lost && LostTree(home_, folder, {}).child_lives())
    return RunAhead{run_id, folder.events().birth->child};
  return std::nullopt;
}

const std::vector<RunAhead>& QueueWalk::nearest(std::size_t count) {
  for (const auto& known : std::exchange(unfinished_, {})) {
    if (auto still = if_unfinished(known.run_id)) unfinished_.push_back(std::move(*still));
  }
  while (unfinished_.size() < count && !unvisited_.empty()) {
    const auto run_id = std::move(unvisited_.front());
    unvisited_.pop_front();
    if (auto ahead = if_unfinished(run_id)) unfinished_.push_back(std::move(*ahead));
    if (!complete_) step_back_from({home_, run_id});
  }
  return unfinished_;
}

void QueueWalk::record_start() const {
  std::string text = "all\n";
  for (const auto& ahead : unfinished_) text.append(ahead.run_id).append("\n");
  // Where this fails, the old content still leads the same way, in more steps.
  (void)os::replace_file(place_path(own_), text);
}

}  // namespace palms::store
