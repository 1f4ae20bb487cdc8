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

#include "guard/daemon/copies.hpp"
#include "guard/daemon/repository.hpp"
#include "os/fs.hpp"

namespace palms::guard::daemon {

// There is one for every file, so it is small and owns no memory.
struct KnownFile {
  enum class Source : std::uint8_t {
    Unread,  // it changed before the daemon could copy it
    Blob,
    Copy,
    Unkept,   // there was no room for a copy, or it could not be read
    NotText,  // a link, a device, or over the size limit
  };

  std::uint64_t stamp = 0;
  std::uint64_t copy = 0;
  std::uint32_t size = 0;
  Source source = Source::Unread;
  bool tracked = false;
  bool seen = false;  // on disk, and not just in git's index
  std::uint8_t blob_size = 0;
  std::array<std::uint8_t, 32> blob{};

  bool looks_like(const os::FileInfo& info) const;
  std::string blob_id() const;
  // The file's own bytes, which git may have stored with other line ends. Nothing if neither fits.
  std::optional<std::string> from_blob(std::string blob_bytes) const;
};

class Baseline {
 public:
  using Files = std::map<std::string, KnownFile, std::less<>>;

  explicit Baseline(Copies& copies) : copies_(copies) {}
  Baseline(const Baseline&) = delete;
  Baseline& operator=(const Baseline&) = delete;
  ~Baseline();

  const Files& files() const { return files_; }
  KnownFile* find(std::string_view path);
  std::optional<std::string> copy_of(const KnownFile& file) const;

  void add_tracked(const std::string& path, const IndexEntry& entry);
  void add_unread(const std::string& path) { files_.try_emplace(path); }
  // Each replaces what was known. `keep` fails when it could make no copy.
  Result<> keep(const std::string& path, const os::FileInfo& info, std::string_view bytes);
  KnownFile& note(const std::string& path, const os::FileInfo& info, KnownFile::Source source);
  void forget(const std::string& path);

 private:
  void drop_copy(const KnownFile& file);

  Copies& copies_;
  Files files_;
};

}  // namespace palms::guard::daemon
