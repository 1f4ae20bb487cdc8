// The kept versions of files. Those that an open conflict or a tracked file needs always stay.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.hpp"
#include "store/index/sqlite.hpp"

namespace palms::store::journal {

constexpr std::int64_t max_journal_bytes = std::int64_t{256} << 20;
constexpr std::int64_t versions_per_file = 32;

// A file's bytes, or nothing where there is no file.
using Content = std::optional<std::string>;

// The numbers are stored.
enum class Origin {
  Found,     // what the file held when the journal came to it
  Edit,      // a hook saw an agent make it
  Write,     // by anybody else
  Checkout,  // only in format 1: a write with a change of HEAD
  Palms,     // a repair, or a change on request
};
std::string_view name_of(Origin origin);

struct Version {
  std::int64_t id = 0;
  WallTime at;    // when it was written
  WallTime seen;  // when PALMS read it
  Origin origin = Origin::Found;
  std::string editor;  // the caller, for an edit
  int permissions = 0;
  bool present = false;
  std::uint64_t size = 0;
};

// Takes `id`, `present` and `size` from the content. Returns the number of the new version, or of
// the file's latest one if that has the same content.
std::int64_t keep_version(Sqlite& database, const std::string& path, const Content& content,
                          const Version& version);
void mark_as_edit(Sqlite& database, std::int64_t version, const std::string& editor);

// Empty when it is no longer kept, or is damaged.
std::optional<Content> content_of(Sqlite& database, std::int64_t version);
std::optional<Content> content_with_hash(Sqlite& database, const std::string& path,
                                         const std::string& hash);
std::uint64_t size_of(Sqlite& database, std::int64_t version);
std::optional<int> permissions_of(Sqlite& database, std::int64_t version);
// Newest first.
std::vector<Version> versions_of(Sqlite& database, const std::string& path);
// Of any file, among the latest few versions. WallTime::max() when there is none.
WallTime first_change_after(Sqlite& database, WallTime time);

void trim_versions_of(Sqlite& database, const std::string& path);
// In the `live_workspaces`, the latest version of each file stays.
void drop_versions_before(Sqlite& database, WallTime time,
                          const std::set<std::string>& live_workspaces);
// Oldest first. False when the rest still takes more than `max_bytes`.
bool trim_versions_to(Sqlite& database, std::int64_t max_bytes);

}  // namespace palms::store::journal
