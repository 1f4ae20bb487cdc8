#include "guard/stage/listing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "guard/workspace/git.hpp"
#include "guard/workspace/paths.hpp"
#include "guard/workspace/scanner.hpp"
#include "os/path.hpp"

namespace palms::guard {
namespace {

class Lister final : public Scanner {
 public:
  explicit Lister(ListingOptions options) : Scanner(options.root), options_(std::move(options)) {
    set_outer_rules("", options_.outer_rules);
  }

  Listing found;

 private:
  using Names = std::vector<std::string>;

  bool is_kept(const std::string& path, bool /*is_folder*/) override {
    return options_.kept.contains(path) || has_path_inside(options_.kept, path);
  }
  bool is_skipped(const std::string& path) override { return options_.skipped.contains(path); }
  void on_ignored(const std::string& path) override { found.ignored.push_back(path); }

  // In the copy, what is not listed counts as deleted, so no doubt may pass there.
  Result<> on_unreadable(const std::string& path, const Error& error) override {
    if (error.code == Errc::NotFound && !path.empty()) return {};
    if (options_.is_copy || path.empty()) return fail(error);
    found.unreadable.push_back(path);
    return {};
  }

  Result<> on_file(const std::string& path, const os::FileInfo& info) override {
    const auto entry = entry_of(absolute(path), info);
    if (!entry) return on_unreadable(path, entry.error());
    if (entry->kind == Entry::Kind::Other) {
      on_ignored(path);
      return {};
    }
    if (options_.is_copy && entry->kind == Entry::Kind::File && (entry->mode & 0400) == 0)
      PALMS_TRY(os::set_permissions(absolute(path), entry->mode | 0400));
    return add(path, *entry);
  }

  Result<Names> on_folder(const std::string& path, const os::FileInfo& info) override {
    const auto entry = *entry_of(absolute(path), info);
    if (options_.is_copy) PALMS_TRY(os::set_permissions(absolute(path), entry.mode));
    auto names = os::names_in(absolute(path));
    if (!names) return on_unreadable(path, names.error()).map([] { return Names(); });
    if (!path.empty()) PALMS_TRY(add(path, entry));
    if (options_.is_copy || std::ranges::count(*names, ".git") == 0) return names;
    const auto tracked = git_output(absolute(path), {"ls-files", "-z", "--cached"});
    for (const auto name : split(tracked, '\0')) {
      if (!name.empty()) options_.kept.insert(os::join(path, name));
    }
    return names;
  }

  // A new folder with only ignored files in it, as a tool's cache is, is no write.
  void after_folder(const std::string& path) override {
    if (!options_.is_copy || is_kept(path, true) || has_path_inside(found.entries, path)) return;
    if (std::erase_if(found.ignored, [&](const auto& inner) { return is_inside(path, inner); }) ==
        0)
      return;
    found.entries.erase(path);
    on_ignored(path);
  }

  Result<> add(const std::string& path, const Entry& entry) {
    found.entries.emplace(path, entry);
    const bool folder = entry.kind == Entry::Kind::Folder;
    if (++(folder ? folders_ : files_) > options_.max_files) {
      return fail(Errc::BadInput, fmt::format("more than {},000 {}", options_.max_files / 1000,
                                              folder ? "folders" : "files"));
    }
    bytes_ += entry.size;
    if (bytes_ <= options_.max_bytes) return {};
    return fail(Errc::BadInput, fmt::format("more than {} GiB of files", options_.max_bytes >> 30));
  }

  ListingOptions options_;
  std::uint64_t files_ = 0;
  std::uint64_t folders_ = 0;
  std::uint64_t bytes_ = 0;
};

}  // namespace

Result<Listing> list_tree(ListingOptions options) {
  Lister lister(std::move(options));
  return lister.scan("").map([&] { return std::move(lister.found); });
}

}  // namespace palms::guard
