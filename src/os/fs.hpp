// The file system, by path.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "os/file.hpp"

namespace palms::os {

struct FileInfo {
  enum class Kind { File, Folder, Link, Other };

  Kind kind = Kind::Other;
  int permissions = 0;
  std::uint64_t size = 0;
  std::uint64_t owner = 0;
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  std::chrono::sys_time<std::chrono::nanoseconds> modified;
  std::chrono::sys_time<std::chrono::nanoseconds> changed;  // of the content or the metadata
};

Result<FileInfo> info_of(const std::string& path);
Result<FileInfo> link_info_of(const std::string& path);  // of a link itself
bool exists(const std::string& path);
Result<std::string> real_path(const std::string& path);
Result<std::string> read_link(const std::string& path);
Result<std::vector<std::string>> names_in(const std::string& folder);

Result<std::string> read_file(const std::string& path, std::size_t max_bytes);
Result<> write_file(const std::string& path, std::string_view bytes);

// A reader sees the old content or the new, never a part. Neither waits for the disk.
Result<> replace_file(const std::string& path, std::string_view bytes);
// The same, but Errc::Exists when `path` is there: of several writers exactly one wins.
Result<> publish_file(const std::string& path, std::string_view bytes);

Result<> make_folder(const std::string& path, int permissions = 0700);   // Errc::Exists when there
Result<> make_folders(const std::string& path, int permissions = 0700);  // with its parents
Result<> make_link(const std::string& target, const std::string& path);
Result<> set_permissions(const std::string& path, int permissions);
Result<> rename(const std::string& from, const std::string& to);
Result<> remove_file(const std::string& path);
Result<> remove_folder(const std::string& path);  // only when empty
// Follows no link. What is already gone is no failure.
Result<> remove_tree(const std::string& path);

// To a new file, with the mode and the time of the last change. It shares blocks where it can.
Result<> copy_file(const std::string& from, const std::string& to);

// A short path to a folder of any depth, for libraries that limit the length of a path.
struct FolderAlias {
  File holder;  // `path` leads to the folder for as long as this is open
  std::string path;
};

// Where no shorter path can be had, it is `folder` itself.
FolderAlias alias_of(const std::string& folder);

}  // namespace palms::os
