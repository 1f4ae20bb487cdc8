// Reads and changes a user's file. A change is atomic, happens only while the file is still as it
// was read, and goes through no link. Journal::change_file also keeps the version that it replaces.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.hpp"
#include "base/time.hpp"
#include "os/fs.hpp"

namespace palms::guard {

constexpr std::size_t max_version_bytes = std::size_t{16} << 20;
// For a file that no edit tool and no commit vouches for, which may be a log that keeps growing.
constexpr std::size_t max_untracked_bytes = std::size_t{1} << 20;

// A file's bytes, or nothing where there is no file.
using Content = std::optional<std::string>;

struct Snapshot {
  Content content;
  os::FileInfo info;  // of the file, if there was one
  WallTime read_at;
};

// Errc::BadInput for a file over `max_bytes`; Errc::Unsupported for a link, a folder or a device;
// Errc::Exists for a file that changed each time that it was read.
Result<Snapshot> read_snapshot(const std::string& path, std::size_t max_bytes = max_version_bytes);

// By its name, or because it holds a private key.
bool may_hold_secrets(const std::string& path, std::string_view content);

// Differs after any write to the file, unless that came within the same tick of the clock.
std::string stamp_of(const os::FileInfo& info);

// Makes the file at the absolute `path` hold `content`, or removes it. It keeps its mode unless
// `permissions` is given; a new file gets its folders. Errc::Exists when the file is no longer
// `expected`, and Errc::Denied when a folder on the way to it is a link.
Result<> replace_user_file(const std::string& path, const Snapshot& expected,
                           const Content& content, std::optional<int> permissions = {});

}  // namespace palms::guard
