// A process's count in /proc includes those of the children that it has waited for, and this
// process waits for every orphan. So the tree's sum only grows, though processes come and go.
#include <fmt/format.h>

#include <charconv>
#include <vector>

#include "base/text.hpp"
#include "os/fs.hpp"
#include "os/process_tree.hpp"

namespace palms::os {
namespace {

std::optional<std::int64_t> written_by(const std::string& folder) {
  constexpr std::string_view label = "wchar: ";
  const auto text = read_file(folder + "/io", 4096).value_or("");
  const auto at = text.find(label);
  if (at == std::string::npos) return std::nullopt;
  std::int64_t bytes = 0;
  std::from_chars(text.data() + at + label.size(), text.data() + text.size(), bytes);
  return bytes;
}

std::vector<std::string> thread_folders(const std::string& process) {
  auto threads = names_in(process + "/task").value_or(std::vector<std::string>());
  for (auto& thread : threads) thread = fmt::format("{}/task/{}", process, thread);
  return threads;
}

// This process first. Those that have ended are listed until they are waited for.
std::vector<std::string> tree_folders() {
  std::vector<std::string> folders{"/proc/self"};
  for (std::size_t next = 0; next < folders.size(); ++next) {
    for (const auto& thread : thread_folders(folders[next])) {
      const auto children = read_file(thread + "/children", std::size_t{1} << 20);
      if (!children && next == 0) return {};
      const auto text = children.value_or("");
      for (const auto child : split(text, ' ')) {
        if (!child.empty()) folders.push_back(fmt::format("/proc/{}", child));
      }
    }
  }
  return folders;
}

}  // namespace

std::optional<std::int64_t> ProcessTree::bytes_written(std::uint64_t output_bytes) const {
  const auto folders = tree_folders();
  auto sum = -static_cast<std::int64_t>(output_bytes);
  for (const auto& folder : folders) {
    const auto bytes = written_by(folder);
    if (!bytes) return std::nullopt;
    sum += *bytes;
  }
  for (const auto& own : thread_folders("/proc/self")) sum -= written_by(own).value_or(0);
  // One that was waited for meanwhile has been counted twice, or not at all.
  if (folders.empty() || (folders.size() > 1 && folders != tree_folders())) return std::nullopt;
  return sum;
}

}  // namespace palms::os
