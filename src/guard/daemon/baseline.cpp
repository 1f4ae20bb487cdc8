#include "guard/daemon/baseline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <span>

#include "guard/workspace/user_file.hpp"
#include "textdiff/merge.hpp"

namespace palms::guard::daemon {
namespace {

// From what git's index has too, where a size has 32 bits.
std::uint64_t short_stamp(std::uint64_t size, FileTime modified, FileTime changed) {
  constexpr std::uint64_t mixer = 0x9E3779B97F4A7C15;
  std::uint64_t stamp = static_cast<std::uint32_t>(size);
  for (const auto time : {modified, changed})
    stamp = (stamp * mixer) + static_cast<std::uint64_t>(time.time_since_epoch().count());
  return stamp;
}

}  // namespace

bool KnownFile::looks_like(const os::FileInfo& info) const {
  return source != Source::Unread && stamp == short_stamp(info.size, info.modified, info.changed);
}

std::string KnownFile::content_id() const {
  return fmt::format("{:02x}", fmt::join(std::span(id).first(id_size), ""));
}

void KnownFile::set_content_id(std::string_view digits) {
  id_size = static_cast<std::uint8_t>(digits.size() / 2);
  for (std::size_t at = 0; at < id_size; ++at)
    std::from_chars(digits.data() + (2 * at), digits.data() + (2 * at) + 2, id.at(at), 16);
}

std::optional<std::string> KnownFile::from_blob(std::string blob_bytes) const {
  if (blob_bytes.size() != size) blob_bytes = textdiff::with_line_ends(blob_bytes, true);
  if (blob_bytes.size() != size) return std::nullopt;
  return blob_bytes;
}

KnownFile* Baseline::find(std::string_view path) {
  const auto known = files_.find(path);
  return known == files_.end() ? nullptr : &known->second;
}

void Baseline::add_tracked(const std::string& path, const IndexEntry& entry) {
  auto& file = files_[path];
  file.tracked = true;
  if (file.seen || entry.blob.empty() || entry.blob.size() > 2 * file.id.size()) return;
  file.source =
      entry.size > max_version_bytes ? KnownFile::Source::Unkept : KnownFile::Source::Blob;
  // Git for Windows stores the time of creation as that of the last change. A file that was left
  // alone after its last write was last changed by that write.
  file.stamp = short_stamp(entry.size, entry.modified, std::max(entry.changed, entry.modified));
  file.size = static_cast<std::uint32_t>(entry.size);
  file.set_content_id(entry.blob);
}

KnownFile& Baseline::note(const std::string& path, const os::FileInfo& info,
                          KnownFile::Source source) {
  auto& file = files_[path];
  if (file.source == KnownFile::Source::Journal) copied_bytes_ -= file.size;
  if (source == KnownFile::Source::Journal) copied_bytes_ += info.size;
  file = {.stamp = short_stamp(info.size, info.modified, info.changed),
          .size = static_cast<std::uint32_t>(info.size),
          .source = source,
          .tracked = file.tracked,
          .seen = true};
  return file;
}

void Baseline::forget(const std::string& path) {
  const auto known = files_.find(path);
  if (known == files_.end()) return;
  if (known->second.source == KnownFile::Source::Journal) copied_bytes_ -= known->second.size;
  files_.erase(known);
}

}  // namespace palms::guard::daemon
