#include "store/journal/versions.hpp"

#include <algorithm>
#include <array>

#include "base/hash.hpp"
#include "store/journal/database.hpp"

#define PALMS_UNNEEDED_VERSION                                                                    \
  " NOT EXISTS (SELECT 1 FROM tracked_files t WHERE t.path = versions.path AND versions.id IN "   \
  "(first, version)) AND NOT EXISTS (SELECT 1 FROM conflicts WHERE state < 2 AND versions.id IN " \
  "(base, edited, written, result)) "

namespace palms::store::journal {
namespace {

constexpr std::array<std::string_view, 5> origin_names{"found", "edit", "write", "checkout",
                                                       "palms"};

std::int64_t pragma_number(Sqlite& database, const char* pragma) {
  auto rows = database.query(pragma);
  return rows.next() ? rows.number(0) : 0;
}

std::int64_t bytes_in_use(Sqlite& database) {
  return (pragma_number(database, "PRAGMA page_count") -
          pragma_number(database, "PRAGMA freelist_count")) *
         pragma_number(database, "PRAGMA page_size");
}

}  // namespace

std::string_view name_of(Origin origin) {
  return origin_names.at(static_cast<std::size_t>(origin));
}

std::int64_t keep_version(Sqlite& database, const std::string& path, const Content& content,
                          const Version& version) {
  const auto hash = content ? hash_of(*content) : "";
  if (auto latest = database.query(
          "SELECT id, hash FROM versions WHERE path = ? ORDER BY id DESC LIMIT 1", path);
      latest.next() && latest.text(1) == hash) {
    return latest.number(0);
  }
  database.run("INSERT INTO versions VALUES(NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", path,
               stored(version.at), static_cast<std::int64_t>(version.origin), version.permissions,
               content ? std::ssize(*content) : 0, or_null(hash), content, stored(version.seen),
               version.editor);
  return database.last_row();
}

void mark_as_edit(Sqlite& database, std::int64_t version, const std::string& editor) {
  database.run("UPDATE versions SET origin = ?, editor = ? WHERE id = ? AND origin = ?",
               static_cast<std::int64_t>(Origin::Edit), editor, version,
               static_cast<std::int64_t>(Origin::Write));
}

std::optional<Content> content_of(Sqlite& database, std::int64_t version) {
  auto rows = database.query("SELECT hash, content FROM versions WHERE id = ?", version);
  if (!rows.next()) return std::nullopt;
  const auto hash = rows.text(0);
  if (hash.empty()) return std::optional<Content>(std::in_place);
  auto bytes = rows.text(1);
  if (hash_of(bytes) != hash) return std::nullopt;
  return Content(std::move(bytes));
}

std::optional<Content> content_with_hash(Sqlite& database, const std::string& path,
                                         const std::string& hash) {
  auto rows = database.query("SELECT id FROM versions WHERE path = ? AND hash = ?", path, hash);
  return rows.next() ? content_of(database, rows.number(0)) : std::nullopt;
}

std::uint64_t size_of(Sqlite& database, std::int64_t version) {
  auto rows = database.query("SELECT size FROM versions WHERE id = ?", version);
  return rows.next() ? static_cast<std::uint64_t>(rows.number(0)) : 0;
}

std::optional<int> permissions_of(Sqlite& database, std::int64_t version) {
  auto rows =
      database.query("SELECT permissions FROM versions WHERE id = ? AND permissions", version);
  return rows.next() ? std::optional(static_cast<int>(rows.number(0))) : std::nullopt;
}

std::vector<Version> versions_of(Sqlite& database, const std::string& path) {
  auto rows = database.query(
      "SELECT id, at, coalesce(seen, at), origin, editor, permissions, hash IS NOT NULL, size "
      "FROM versions WHERE path = ? ORDER BY id DESC",
      path);
  std::vector<Version> versions;
  while (rows.next()) {
    const auto origin = std::clamp<std::int64_t>(rows.number(3), 0, origin_names.size() - 1);
    versions.push_back({rows.number(0), time_in(rows, 1), time_in(rows, 2),
                        static_cast<Origin>(origin), rows.text(4), static_cast<int>(rows.number(5)),
                        rows.number(6) != 0, static_cast<std::uint64_t>(rows.number(7))});
  }
  return versions;
}

WallTime first_change_after(Sqlite& database, WallTime time) {
  auto rows = database.query(
      "SELECT at FROM (SELECT at, origin FROM versions ORDER BY id DESC LIMIT 200) "
      "WHERE at > ? AND origin != ? ORDER BY at LIMIT 1",
      stored(time), static_cast<std::int64_t>(Origin::Found));
  return rows.next() ? time_in(rows, 0) : WallTime::max();
}

void trim_versions_of(Sqlite& database, const std::string& path) {
  database.run(
      "DELETE FROM versions WHERE path = ?1 AND id <= (SELECT id FROM versions WHERE path = ?1 "
      "ORDER BY id DESC LIMIT 1 OFFSET ?2) AND" PALMS_UNNEEDED_VERSION,
      path, versions_per_file);
}

void drop_versions_before(Sqlite& database, WallTime time,
                          const std::set<std::string>& live_workspaces) {
  std::vector<std::int64_t> doomed;
  for (auto rows = database.query(
           "SELECT id, path, id = (SELECT max(id) FROM versions v WHERE v.path = versions.path) "
           "FROM versions WHERE at <= ? AND" PALMS_UNNEEDED_VERSION,
           stored(time));
       rows.next();) {
    const auto holds_it = [path = rows.text(1)](const std::string& workspace) {
      return path.starts_with(bounds_of(workspace).above);
    };
    if (rows.number(2) == 0 || std::ranges::none_of(live_workspaces, holds_it))
      doomed.push_back(rows.number(0));
  }
  for (const auto id : doomed) database.run("DELETE FROM versions WHERE id = ?", id);
}

bool trim_versions_to(Sqlite& database, std::int64_t max_bytes) {
  while (bytes_in_use(database) > max_bytes) {
    database.run(
        "DELETE FROM versions WHERE id IN (SELECT id FROM versions WHERE" PALMS_UNNEEDED_VERSION
        "ORDER BY id LIMIT 4)");
    if (!database.changed_a_row()) return false;
  }
  return true;
}

}  // namespace palms::store::journal

#undef PALMS_UNNEEDED_VERSION
