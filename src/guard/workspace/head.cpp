#include "guard/workspace/head.hpp"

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
std::string last_entry_in(const std::string& log_path) {
  const auto log = os::File::open(log_path, os::File::Mode::Read);
  if (!log) return {};
  const auto size = log->size().value_or(0);
  std::string tail(std::min<std::uint64_t>(size, most_git_line_bytes), '\0');
  tail.resize(log->read_at(size - tail.size(), tail).value_or(0));
  const auto entries = trim(tail);
  return std::string(entries.substr(entries.rfind('\n') + 1));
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
  const auto head = os::join(folder, "HEAD");
  const auto log = os::join(folder, "logs/HEAD");
  if (!followed(log)) return followed(head);
  const auto entry = last_entry_in(log);
  // Away from a branch, a commit too rewrites HEAD.
  if (entry.find("\tcommit") != std::string::npos) {
    return followed(head) &&
           os::read_file(head, most_git_line_bytes).value_or("").starts_with("ref:");
  }
  const auto words = split(entry, ' ');
  return followed(head) || (words.size() > 2 && words[0] != words[1]);
}

}  // namespace palms::guard
