#include "guard/daemon/repository.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/text.hpp"
#include "guard/workspace/git.hpp"
#include "guard/workspace/user_file.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/places.hpp"

namespace palms::guard::daemon {
namespace {

constexpr Millis longest_listing{60000};

// Takes the next number off the front of `text`.
std::int64_t take_number(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_of("0123456789"), text.size()));
  std::int64_t number = 0;
  const auto* end = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return number;
}

FileTime take_time(std::string_view& text) {
  const std::chrono::seconds seconds(take_number(text));
  return FileTime(seconds + std::chrono::nanoseconds(take_number(text)));
}

// Takes "MODE BLOB STAGE\tPATH\0" off the front of `text`, with the five lines of figures that
// follow it. Nothing until all of that is there.
std::optional<IndexEntry> take_entry(std::string_view& text) {
  const auto name_end = text.find('\0');
  const auto last_line = text.find("size:", name_end);
  const auto end = text.find('\n', last_line);
  if (end == std::string_view::npos) return std::nullopt;
  const auto tab = text.find('\t');
  IndexEntry entry{.path = text.substr(tab + 1, name_end - tab - 1)};
  if (text.starts_with("100") && text[tab - 1] == '0') entry.blob = text.substr(7, tab - 9);
  if (text.starts_with("160")) entry.path = {};  // a submodule, which has an index of its own
  auto times = text.substr(name_end);
  auto size = text.substr(last_line);
  entry.changed = take_time(times);
  entry.modified = take_time(times);
  entry.size = static_cast<std::uint64_t>(take_number(size));
  text.remove_prefix(end + 1);
  return entry;
}

FileTime written_at(const std::string& path) {
  const auto info = os::info_of(path);
  return info ? info->modified : FileTime();
}

}  // namespace

Result<Repository> Repository::open(std::string folder) {
  const auto answer = run_git(folder, {"rev-parse", "--git-dir", "--git-common-dir"});
  if (!answer) return fail(answer.error());
  const auto lines = split(answer->output, '\n');
  if (lines.size() < 2) return fail(Errc::Internal, "git does not take it for a repository");
  Repository repository;
  repository.git_folder_ = os::join(folder, lines[0]);
  repository.common_folder_ = os::join(folder, lines[1]);
  repository.folder_ = std::move(folder);
  repository.own_rules_changed();
  return repository;
}

Result<> Repository::read_index(const std::function<void(const IndexEntry&)>& on_entry) const {
  // Only a filter could turn the blobs of these back into the files.
  const auto filtered =
      run_git(folder_, {"ls-files", "-z", ":(exclude,attr:!filter !ident !working-tree-encoding)"},
              {.timeout = longest_listing});
  if (!filtered) return fail(filtered.error());
  auto converted = split(filtered->output, '\0');
  std::ranges::sort(converted);
  const auto index_time = written_at(os::join(git_folder_, "index"));
  std::string unread;
  const auto on_output = [&](std::string_view piece) {
    std::string_view rest = unread.append(piece);
    while (auto entry = take_entry(rest)) {
      if (std::ranges::binary_search(converted, entry->path)) entry->blob = {};
      // A file as young as the index may have been written again within that tick.
      if (entry->modified >= index_time) entry->modified = {};
      if (!entry->path.empty()) on_entry(*entry);
    }
    unread.erase(0, unread.size() - rest.size());
  };
  PALMS_TRY(run_git(folder_, {"ls-files", "-z", "--stage", "--debug"},
                    {.timeout = longest_listing, .on_output = on_output}));
  return {};
}

std::vector<std::optional<std::string>> Repository::blobs(
    const std::vector<std::string>& ids) const {
  std::vector<std::optional<std::string>> found(ids.size());
  const auto input = fmt::format("{}\n", fmt::join(ids, "\n"));
  const auto answer = run_git(folder_, {"cat-file", "--batch=%(objectsize)"}, {.input = input});
  if (!answer) return found;
  std::string_view rest = answer->output;
  for (auto& blob : found) {
    const auto end = rest.find('\n');
    if (end == std::string_view::npos) break;
    auto header = rest.substr(0, end);
    rest.remove_prefix(end + 1);
    if (header.ends_with("missing")) continue;
    const auto size = static_cast<std::size_t>(take_number(header));
    if (size >= rest.size()) break;
    blob = rest.substr(0, size);
    rest.remove_prefix(size + 1);
  }
  return found;
}

bool Repository::own_rules_changed() {
  std::string stamp;
  for (const auto& path :
       {os::join(common_folder_, "info/exclude"), os::join(os::xdg_config_folder(), "git/ignore")})
    stamp += os::info_of(path).map(stamp_of).value_or("none");
  return std::exchange(rules_stamp_, stamp) != stamp;
}

}  // namespace palms::guard::daemon
