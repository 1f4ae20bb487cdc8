// Each file of a workspace that is not ignored, as the daemon last saw it: enough to tell that it
// has changed, and where to get what it held. Paths are relative to the workspace.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "guard/daemon/repository.hpp"
#include "os/fs.hpp"

namespace palms::guard::daemon {

// There is one for every file, so it is small and owns no memory.
struct KnownFile {
  enum class Source : std::uint8_t {
    Unread,  // it changed before the daemon could copy it
    Blob,
    Journal,
    Unkept,  // no copy was made
  };

  std::uint64_t stamp = 0;
  std::uint32_t size = 0;
  Source source = Source::Unread;
  bool tracked = false;
  bool seen = false;  // on disk, and not just in git's index
  std::uint8_t id_size = 0;
  std::array<std::uint8_t, 32> id{};  // git's for a blob, else the hash of the content

  bool looks_like(const os::FileInfo& info) const;
  std::string content_id() const;  // in hex digits
  void set_content_id(std::string_view digits);
  // The file's own bytes, which git may have stored with other line ends. Nothing if neither fits.
  std::optional<std::string> from_blob(std::string blob_bytes) const;
};

class Baseline {
 public:
  using Files = std::map<std::string, KnownFile, std::less<>>;

  const Files& files() const { return files_; }
  KnownFile* find(std::string_view path);

  void add_tracked(const std::string& path, const IndexEntry& entry);
  void add_unread(const std::string& path) { files_.try_emplace(path); }
  // Replaces what was known.
  KnownFile& note(const std::string& path, const os::FileInfo& info, KnownFile::Source source);
  void forget(const std::string& path);
  // Of the files whose source is the journal.
  std::uint64_t copied_bytes() const { return copied_bytes_; }

 private:
  Files files_;
  std::uint64_t copied_bytes_ = 0;
};

}  // namespace palms::guard::daemon
