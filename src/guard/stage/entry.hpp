// What is at a path, told without following a link, and how a run changed it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/json_fwd.hpp"
#include "base/result.hpp"
#include "os/fs.hpp"

namespace palms::guard {

struct Entry {
  enum class Kind { Absent, File, Link, Folder, Other };

  Kind kind = Kind::Absent;
  int mode = 0;  // a folder's always lets its owner in
  std::uint64_t size = 0;
  std::string target;          // of a link
  std::string target_in_copy;  // what it was given there in its place
  std::string stamp;           // of a file
};

// By path from the workspace, which puts a folder before what it holds.
using Entries = std::map<std::string, Entry>;

struct Change {
  std::string path;
  Entry base;    // in the workspace when the copy was made
  Entry staged;  // in the copy when the run had ended
  // A folder that comes or goes with what it holds. It is not a write of its own.
  bool implied = false;
  std::size_t number = 0;
  // An attempt to apply it has begun, and would have left content with this hash.
  std::optional<std::string> begun;
};

using Changes = std::map<std::string, Change>;

Result<Entry> entry_at(const std::string& path);
Result<Entry> entry_of(const std::string& path, const os::FileInfo& info);
std::string_view name_of(Entry::Kind kind);

Json to_json(const Entry& entry);
Entry entry_from(const Json& json);

// Whether any key of a sorted container is a path inside `folder`.
template <typename Paths>
bool has_path_inside(const Paths& paths, const std::string& folder) {
  // '0' is the character after '/'.
  return paths.lower_bound(folder + '/') != paths.lower_bound(folder + '0');
}

}  // namespace palms::guard
