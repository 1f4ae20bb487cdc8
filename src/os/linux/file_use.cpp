#include "os/file_use.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <vector>

#include "os/fs.hpp"
#include "os/path.hpp"

namespace palms::os {

Result<std::string> read_file_unnoticed(const std::string& path, std::size_t max_bytes) {
  const File file(open(path.c_str(), O_RDONLY | O_NOATIME | O_NOCTTY | O_NONBLOCK | O_CLOEXEC));
  return file ? file.read_all(max_bytes) : read_file(path, max_bytes);  // only its owner may
}

// Even with relatime, the first read after a change sets the time of access.
bool is_unread_since(const std::string& path, std::int64_t modified) {
  constexpr std::array<std::uint64_t, 6> local{EXT4_SUPER_MAGIC,  XFS_SUPER_MAGIC,
                                               BTRFS_SUPER_MAGIC, F2FS_SUPER_MAGIC,
                                               TMPFS_MAGIC,       OVERLAYFS_SUPER_MAGIC};
  struct statfs system{};
  struct stat file{};
  if (statfs(path.c_str(), &system) != 0 || lstat(path.c_str(), &file) != 0) return false;
  if ((system.f_flags & ST_NOATIME) != 0 ||
      std::ranges::count(local, static_cast<std::uint64_t>(system.f_type)) == 0) {
    return false;
  }
  return (file.st_atim.tv_sec * 1'000'000'000) + file.st_atim.tv_nsec <= modified;
}

bool is_open_for_writing(const std::string& path) {
  const auto names_or_none = [](const std::string& folder) {
    return names_in(folder).value_or(std::vector<std::string>());
  };
  for (const auto& process : names_or_none("/proc")) {
    if (std::isdigit(static_cast<unsigned char>(process[0])) == 0) continue;
    const auto folder = fmt::format("/proc/{}/fd", process);
    for (const auto& name : names_or_none(folder)) {
      const auto link = join(folder, name);
      // The link's own mode says how the file was opened.
      if (read_link(link).value_or("") == path &&
          (link_info_of(link).value_or(FileInfo()).permissions & S_IWUSR) != 0) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace palms::os
