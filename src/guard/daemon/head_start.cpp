#include "guard/daemon/head_start.hpp"

#include <deque>
#include <utility>

#include "guard/workspace/paths.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"

namespace palms::guard::daemon {
namespace {

constexpr std::size_t most_early_looks = 400;
constexpr std::size_t most_early_bytes = std::size_t{4} << 20;

}  // namespace

std::vector<EarlyCopy> take_head_start(const std::string& root, FileTime start) {
  std::vector<EarlyCopy> copies;
  std::size_t looks = 0;
  std::size_t bytes = 0;
  for (std::deque<std::string> folders{root}; !folders.empty(); folders.pop_front()) {
    for (const auto& name : os::names_in(folders.front()).value_or(std::vector<std::string>())) {
      if (++looks > most_early_looks || bytes > most_early_bytes) return copies;
      const auto path = os::join(folders.front(), name);
      const auto info = os::link_info_of(path);
      // Hidden ones are the likeliest to be ignored, and to hold secrets.
      if (!info || name.starts_with('.')) continue;
      if (info->kind == os::FileInfo::Kind::Folder) folders.push_back(path);
      auto snapshot = read_snapshot(path);
      if (!snapshot || !snapshot->content || snapshot->info.changed >= start) continue;
      bytes += snapshot->content->size();
      copies.push_back({relative_to(root, path), std::move(*snapshot)});
    }
  }
  return copies;
}

}  // namespace palms::guard::daemon
