#include "guard/journal/tracked_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.hpp"
#include "guard/journal/schema.hpp"

namespace palms::guard {
namespace {

constexpr std::size_t most_followed_edits = 32;
constexpr std::size_t most_mark_bytes = std::size_t{4} << 20;

// The first edit stays because the version before it is the one that a long run has read.
void bound_marks(std::vector<EditedHunk>& marks) {
  if (marks.empty()) return;
  std::set<std::int64_t> kept{marks.front().edit.base};
  for (const bool hooked : {true, false}) {
    for (const auto& mark : std::views::reverse(marks)) {
      if (mark.edit.hooked == hooked && kept.size() < most_followed_edits)
        kept.insert(mark.edit.base);
    }
    // However many edits hooks saw, the newest one counts.
    kept.insert(marks.back().edit.base);
  }
  std::erase_if(marks, [&](const EditedHunk& mark) { return !kept.contains(mark.edit.base); });
  std::size_t bytes = 0;
  auto first = marks.end();
  while (first != marks.begin() && (bytes += (first - 1)->before.size()) <= most_mark_bytes)
    --first;
  marks.erase(marks.begin(), first);
}

}  // namespace

bool has_trail(store::Sqlite& database, const std::string& path) {
  return database.query("SELECT 1 FROM trails WHERE path = ?", path).next();
}

std::optional<TrackedFile> load_trail(store::Sqlite& database, const std::string& path) {
  auto row = database.query(
      "SELECT version, stamp, read_at, editor, editing_from, fleeting, runs FROM trails "
      "WHERE path = ?",
      path);
  if (!row.next()) return std::nullopt;
  TrackedFile trail{path,        row.number(0), row.text(1),        time_in(row, 2),
                    row.text(3), row.number(4), row.number(5) != 0, split_ids(row.text(6))};
  auto marks = database.query(
      "SELECT first, max(first, last), before, at, hooked, caller, base, moves FROM marks "
      "WHERE path = ? AND first >= 0 ORDER BY rowid",
      path);
  while (marks.next()) {
    trail.marks.push_back(
        {{static_cast<std::size_t>(marks.number(0)), static_cast<std::size_t>(marks.number(1))},
         marks.text(2),
         {time_in(marks, 3), marks.number(4) != 0, marks.text(5), marks.number(6)},
         marks.number(7) != 0});
  }
  return trail;
}

void save_trail(store::Sqlite& database, TrackedFile trail) {
  bound_marks(trail.marks);
  if (trail.marks.empty()) trail.run_ids.clear();
  drop_trail(database, trail.path);
  database.run(
      "INSERT INTO trails VALUES(?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, "
      "?5 != '' OR ?3 = ?9 OR EXISTS (SELECT 1 FROM conflicts WHERE path = ?1))",
      trail.path, trail.version, trail.stamp, stored(trail.read_at), trail.editor,
      trail.editing_from, trail.fleeting, join_ids(trail.run_ids), unfinished_stamp);
  for (const auto& mark : trail.marks) {
    database.run("INSERT INTO marks VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?)", trail.path,
                 static_cast<std::int64_t>(mark.lines.begin),
                 static_cast<std::int64_t>(mark.lines.end), stored(mark.edit.at), mark.edit.hooked,
                 mark.edit.caller, mark.edit.base, mark.moves, mark.before);
  }
}

void drop_trail(store::Sqlite& database, const std::string& path) {
  database.run("DELETE FROM trails WHERE path = ?", path);
  database.run("DELETE FROM marks WHERE path = ?", path);
}

#define PALMS_FOLLOWED                                                      \
  "SELECT path, stamp, reread, runs = '' AND NOT editing_from AND path IN " \
  "(SELECT path FROM conflicts) FROM trails WHERE "

std::vector<Followed> followed_in(store::Sqlite& database, const Scope& scope, bool all) {
  std::vector<Followed> files;
  const auto add = [&](store::Rows rows) {
    while (rows.next())
      files.push_back({rows.text(0), rows.text(1), rows.number(2) != 0, rows.number(3) != 0});
  };
  const auto [above, below] = bounds_of(scope.workspace);
  add(database.query(PALMS_FOLLOWED
                     "reread AND (path > ? AND path < ? OR editor = ?) ORDER BY read_at DESC",
                     above, below, store::or_null(scope.caller)));
  if (all) add(database.query(PALMS_FOLLOWED "path > ? AND path < ? AND NOT reread", above, below));
  return files;
}

#undef PALMS_FOLLOWED

std::string join_ids(const std::set<std::string>& run_ids) {
  return fmt::format("{}", fmt::join(run_ids, " "));
}

std::set<std::string> split_ids(const std::string& text) {
  std::set<std::string> run_ids;
  for (const auto run_id : split(text, ' ')) {
    if (!run_id.empty()) run_ids.emplace(run_id);
  }
  return run_ids;
}

}  // namespace palms::guard
