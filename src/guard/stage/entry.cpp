#include "guard/stage/entry.hpp"

#include <algorithm>
#include <array>

#include "base/json.hpp"
#include "guard/workspace/user_file.hpp"
#include "os/fs.hpp"

namespace palms::guard {
namespace {

constexpr std::array<std::string_view, 5> entry_kind_names{"nothing", "a file", "a link",
                                                           "a folder", "a special file"};

}  // namespace

Result<Entry> entry_at(const std::string& path) {
  const auto info = os::link_info_of(path);
  if (!info) return info.error().code == Errc::NotFound ? Result<Entry>() : fail(info.error());
  return entry_of(path, *info);
}

Result<Entry> entry_of(const std::string& path, const os::FileInfo& info) {
  using enum Entry::Kind;
  switch (info.kind) {
    case os::FileInfo::Kind::File:
      return Entry{
          .kind = File, .mode = info.permissions, .size = info.size, .stamp = stamp_of(info)};
    case os::FileInfo::Kind::Folder: return Entry{.kind = Folder, .mode = info.permissions | 0700};
    case os::FileInfo::Kind::Link:
      return os::read_link(path).map(
          [](const std::string& target) { return Entry{.kind = Link, .target = target}; });
    case os::FileInfo::Kind::Other: break;
  }
  return Entry{.kind = Other};
}

std::string_view name_of(Entry::Kind kind) {
  return entry_kind_names.at(static_cast<std::size_t>(kind));
}

Json to_json(const Entry& entry) {
  return {{"kind", static_cast<int>(entry.kind)},
          {"mode", entry.mode},
          {"size", entry.size},
          {"target", entry.target},
          {"target_in_copy", entry.target_in_copy},
          {"stamp", entry.stamp}};
}

Entry entry_from(const Json& json) {
  constexpr auto last = static_cast<std::int64_t>(Entry::Kind::Other);
  return {
      .kind = static_cast<Entry::Kind>(std::clamp<std::int64_t>(number_of(json, "kind"), 0, last)),
      .mode = static_cast<int>(number_of(json, "mode")),
      .size = static_cast<std::uint64_t>(number_of(json, "size")),
      .target = text_of(json, "target"),
      .target_in_copy = text_of(json, "target_in_copy"),
      .stamp = text_of(json, "stamp")};
}

}  // namespace palms::guard
