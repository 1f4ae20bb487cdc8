#include "guard/stage/folder.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/hash.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "os/fs.hpp"
#include "os/lock.hpp"
#include "os/path.hpp"

namespace palms::guard {
namespace {

constexpr std::size_t most_listing_bytes = std::size_t{512} << 20;
constexpr std::string_view settled_word = "settled";

// Packed, since a name may be any bytes; and with a checksum, since damage must not read as an
// order to delete.
Result<> write_listing(const std::string& path, const Json& listing) {
  const auto packed = pack(listing);
  return os::replace_file(path, hash_of(packed) + packed);
}

Result<Json> read_listing(const std::string& path) {
  const auto bytes = os::read_file(path, most_listing_bytes);
  if (!bytes) return fail(bytes.error());
  const auto packed = std::string_view(*bytes).substr(std::min(hash_of("").size(), bytes->size()));
  if (!bytes->starts_with(hash_of(packed)))
    return fail(Errc::Damaged, fmt::format("{} is damaged", path));
  return unpack(packed);
}

}  // namespace

bool has_stage(const store::RunFolder& run) {
  return os::exists(os::join(run.path(), "stage/origin"));
}

std::uint64_t stage_disk_bytes(const store::RunFolder& run) {
  const StageFolder stage(run, "");
  std::uint64_t bytes = 0;
  for (std::vector paths{stage.path(), stage.replaced()}; !paths.empty();) {
    const auto path = std::move(paths.back());
    paths.pop_back();
    const auto info = os::link_info_of(path).value_or(os::FileInfo());
    bytes += info.size;
    if (info.kind != os::FileInfo::Kind::Folder) continue;
    for (const auto& name : os::names_in(path).value_or(std::vector<std::string>()))
      paths.push_back(os::join(path, name));
  }
  return bytes;
}

bool had_writes_discarded(const store::RunFolder& run) {
  return os::exists(os::join(run.path(), "discarded"));
}

Result<> note_writes_discarded(const store::RunFolder& run) {
  return os::write_file(os::join(run.path(), "discarded"), "");
}

StageFolder::StageFolder(const store::RunFolder& run, std::string workspace)
    : run_(os::real_path(run.path()).value_or(run.path())), workspace_(std::move(workspace)) {}

std::string StageFolder::path() const {
  return os::join(run_, "stage");
}

std::string StageFolder::base() const {
  return os::join(path(), "base");
}

std::string StageFolder::copy() const {
  const auto name = os::file_name_of(workspace_);
  return os::join(os::join(path(), "copy"), name.empty() ? "root" : name);
}

std::string StageFolder::replaced() const {
  return os::join(run_, "replaced");
}

Result<os::File> StageFolder::lock() const {
  return os::take_lock(os::join(run_, "stage.lock"));
}

Result<> StageFolder::write_origin(const StageOrigin& origin) const {
  auto entries = Json::array();
  for (const auto& [name, entry] : origin.entries)
    entries.push_back({{"path", name}, {"entry", to_json(entry)}});
  return write_listing(
      os::join(path(), "origin"),
      {{"entries", std::move(entries)}, {"shared", origin.shared}, {"rules", origin.outer_rules}});
}

Result<StageOrigin> StageFolder::read_origin() const {
  const auto listing = read_listing(os::join(path(), "origin"));
  if (!listing) return fail(listing.error());
  StageOrigin origin{.outer_rules = text_of(*listing, "rules")};
  for (auto& name : texts_of(*listing, "shared")) origin.shared.insert(std::move(name));
  for (const auto& item : member(*listing, "entries"))
    origin.entries.emplace(text_of(item, "path"), entry_from(member(item, "entry")));
  return origin;
}

bool StageFolder::is_sealed() const {
  return os::exists(os::join(path(), "changes"));
}

Result<> StageFolder::write_changes(const Changes& changes) const {
  auto listing = Json::array();
  for (const auto& [name, change] : changes) {
    listing.push_back({{"path", name},
                       {"base", to_json(change.base)},
                       {"staged", to_json(change.staged)},
                       {"implied", change.implied}});
  }
  return write_listing(os::join(path(), "changes"), {{"changes", std::move(listing)}});
}

Result<Changes> StageFolder::changes() const {
  const auto listing = read_listing(os::join(path(), "changes"));
  if (!listing) return fail(listing.error());
  Changes changes;
  for (const auto& item : member(*listing, "changes")) {
    const auto name = text_of(item, "path");
    changes.emplace(name, Change{.path = name,
                                 .base = entry_from(member(item, "base")),
                                 .staged = entry_from(member(item, "staged")),
                                 .implied = flag_of(item, "implied"),
                                 .number = changes.size()});
  }
  return changes;
}

Result<Changes> StageFolder::pending() const {
  auto all = changes();
  const auto progress = os::read_file(os::join(path(), "progress"), most_listing_bytes);
  if (!all || (!progress && progress.error().code == Errc::NotFound)) return all;
  if (!progress) return fail(progress.error());
  std::map<std::string_view, std::string_view> latest;
  for (const auto line : split(*progress, '\n')) {
    if (const auto words = split(line, ' '); words.size() == 3 && words[2] == ".")
      latest[words[0]] = words[1];
  }
  for (auto& [name, change] : *all) {
    if (const auto noted = latest.find(std::to_string(change.number)); noted != latest.end())
      change.begun = noted->second;
  }
  std::erase_if(*all, [](const auto& item) { return item.second.begun == settled_word; });
  return all;
}

// A note that a full disk cut short lacks its dot, and the next starts a line of its own.
Result<> StageFolder::note(const Change& change, std::string_view word) const {
  const auto file = os::File::open(os::join(path(), "progress"), os::File::Mode::Append);
  if (!file) return fail(file.error());
  return file->write(fmt::format("\n{} {} .", change.number, word));
}

Result<> StageFolder::note_begun(const Change& change, const std::string& hash) const {
  return note(change, hash);
}

Result<> StageFolder::note_settled(const Change& change) const {
  return note(change, settled_word);
}

void StageFolder::remove() const {
  (void)os::remove_file(os::join(path(), "origin"));
  (void)os::remove_tree(path());
}

}  // namespace palms::guard
