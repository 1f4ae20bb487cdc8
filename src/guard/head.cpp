#include "guard/head.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "os/file.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"

namespace palms::guard {
namespace {

constexpr std::chrono::seconds longest_checkout{60};
constexpr std::size_t most_git_line_bytes = 4096;

// In a linked worktree or a submodule, .git is a file that names the folder.
std::string git_folder_over(const std::string& path) {
  for (auto folder = os::parent_of(path);; folder = os::parent_of(folder)) {
    auto entry = os::join(folder, ".git");
    if (os::exists(entry)) {
      constexpr std::string_view prefix = "gitdir:";
      const auto text = os::read_file(entry, most_git_line_bytes).value_or("");
      if (!text.starts_with(prefix)) return entry;
      return os::join(folder, trim(std::string_view(text).substr(prefix.size())));
    }
    if (os::parent_of(folder) == folder) return {};
  }
}

// An entry is "OLD NEW WHO WHEN\tREASON".
bool last_entry_moves_files(const std::string& log_path) {
  const auto log = os::File::open(log_path, os::File::Mode::Read);
  if (!log) return false;
  const auto size = log->size().value_or(0);
  std::string tail(std::min<std::uint64_t>(size, most_git_line_bytes), '\0');
  tail.resize(log->read_at(size - tail.size(), tail).value_or(0));
  const auto entries = trim(tail);
  const auto entry = entries.substr(entries.rfind('\n') + 1);
  const auto words = split(entry, ' ');
  return words.size() > 2 && words[0] != words[1] &&
         entry.find("\tcommit") == std::string_view::npos;
}

}  // namespace

bool head_moved_with(const std::string& path, Period write) {
  const auto folder = git_folder_over(path);
  if (folder.empty()) return false;
  const auto followed = [&](const std::string& file) {
    const auto info = os::info_of(file);
    if (!info) return false;
    const auto at = std::chrono::floor<Millis>(info->modified);
    return at >= write.from && at - write.to <= longest_checkout;
  };
  const auto log = os::join(folder, "logs/HEAD");
  return followed(os::join(folder, "HEAD")) || (followed(log) && last_entry_moves_files(log));
}

}  // namespace palms::guard
