// The kept versions of files. Those of an open conflict are never given up.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.hpp"
#include "guard/workspace/user_file.hpp"
#include "store/index/sqlite.hpp"

namespace palms::guard {

constexpr std::int64_t max_journal_bytes = std::int64_t{256} << 20;
constexpr std::int64_t versions_per_file = 32;

enum class Origin {
  Found,     // what the file held when the journal came to it
  Edit,      // a hook saw an agent make it
  Write,     // by anybody else
  Checkout,  // with a change of HEAD
  Palms,     // on request
};
std::string_view name_of(Origin origin);

struct Version {
  std::int64_t id = 0;
  WallTime at;
  Origin origin = Origin::Found;
  bool present = false;
  std::uint64_t size = 0;
};

// Returns its number, which is that of the file's latest version if that has the same content.
std::int64_t keep_version(store::Sqlite& database, const std::string& path, const Content& content,
                          WallTime at, Origin origin, int permissions);

// Empty when it is no longer kept, or is damaged.
std::optional<Content> content_of(store::Sqlite& database, std::int64_t version);

std::optional<int> permissions_of(store::Sqlite& database, std::int64_t version);

// Newest first.
std::vector<Version> versions_of(store::Sqlite& database, const std::string& path);

// These spare what a conflict or a followed edit needs.
void trim_versions_of(store::Sqlite& database, const std::string& path);
void drop_versions_before(store::Sqlite& database, WallTime time);
// Oldest first. False when the rest still takes more than `max_bytes`.
bool trim_versions_to(store::Sqlite& database, std::int64_t max_bytes);

}  // namespace palms::guard
