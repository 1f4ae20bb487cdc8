#include "guard/journal/versions.hpp"

#include <algorithm>
#include <array>

#include "base/hash.hpp"
#include "guard/journal/schema.hpp"

#define PALMS_UNNEEDED_VERSION                                                              \
  " NOT EXISTS (SELECT 1 FROM trails WHERE trails.path = versions.path AND versions.id IN " \
  "(version, editing_from)) AND NOT EXISTS (SELECT 1 FROM marks WHERE marks.path = "        \
  "versions.path AND base = versions.id) AND NOT EXISTS (SELECT 1 FROM conflicts WHERE "    \
  "versions.id IN (base, edited, written)) "

namespace palms::guard {
namespace {

constexpr std::array<std::string_view, 5> origin_names{"found", "edit", "write", "checkout",
                                                       "palms"};

std::int64_t bytes_in_use(store::Sqlite& database) {
  auto rows = database.query(
      "SELECT (page_count - freelist_count) * page_size "
      "FROM pragma_page_count, pragma_freelist_count, pragma_page_size");
  return rows.next() ? rows.number(0) : 0;
}

}  // namespace

std::string_view name_of(Origin origin) {
  return origin_names.at(static_cast<std::size_t>(origin));
}

std::int64_t keep_version(store::Sqlite& database, const std::string& path, const Content& content,
                          WallTime at, Origin origin, int permissions) {
  if (auto latest = database.query("SELECT max(id) FROM versions WHERE path = ?", path);
      latest.next() && content_of(database, latest.number(0)) == std::optional<Content>(content)) {
    return latest.number(0);
  }
  auto added = database.query("INSERT INTO versions VALUES(NULL, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
                              path, stored(at), static_cast<std::int64_t>(origin), permissions,
                              content ? std::ssize(*content) : 0,
                              content ? Content(hash_of(*content)) : std::nullopt, content);
  added.next();
  return added.number(0);
}

std::optional<Content> content_of(store::Sqlite& database, std::int64_t version) {
  auto rows = database.query("SELECT hash, content FROM versions WHERE id = ?", version);
  if (!rows.next()) return std::nullopt;
  const auto hash = rows.text(0);
  if (hash.empty()) return std::optional<Content>(std::in_place);
  auto bytes = rows.text(1);
  if (hash_of(bytes) != hash) return std::nullopt;
  return Content(std::move(bytes));
}

std::optional<int> permissions_of(store::Sqlite& database, std::int64_t version) {
  auto rows =
      database.query("SELECT permissions FROM versions WHERE id = ? AND permissions", version);
  return rows.next() ? std::optional(static_cast<int>(rows.number(0))) : std::nullopt;
}

std::vector<Version> versions_of(store::Sqlite& database, const std::string& path) {
  auto rows = database.query(
      "SELECT id, at, origin, hash IS NOT NULL, size FROM versions WHERE path = ? "
      "ORDER BY id DESC",
      path);
  std::vector<Version> versions;
  while (rows.next()) {
    const auto origin = std::clamp<std::int64_t>(rows.number(2), 0, origin_names.size() - 1);
    versions.push_back({rows.number(0), time_in(rows, 1), static_cast<Origin>(origin),
                        rows.number(3) != 0, static_cast<std::uint64_t>(rows.number(4))});
  }
  return versions;
}

void trim_versions_of(store::Sqlite& database, const std::string& path) {
  database.run(
      "DELETE FROM versions WHERE id IN (SELECT id FROM versions WHERE path = ? "
      "ORDER BY id DESC LIMIT -1 OFFSET ?) AND" PALMS_UNNEEDED_VERSION,
      path, versions_per_file);
}

void drop_versions_before(store::Sqlite& database, WallTime time) {
  database.run("DELETE FROM versions WHERE at <= ? AND" PALMS_UNNEEDED_VERSION, stored(time));
}

bool trim_versions_to(store::Sqlite& database, std::int64_t max_bytes) {
  while (bytes_in_use(database) > max_bytes) {
    auto dropped = database.query(
        "DELETE FROM versions WHERE id IN (SELECT id FROM versions WHERE" PALMS_UNNEEDED_VERSION
        "ORDER BY id LIMIT 4) RETURNING 1");
    if (!dropped.next()) return false;
  }
  return true;
}

}  // namespace palms::guard

#undef PALMS_UNNEEDED_VERSION
