#include "os/alias.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <utility>

namespace palms::os {

FolderAlias alias_of(const std::string& folder) {
  File holder(open(folder.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  auto path = holder ? fmt::format("/proc/self/fd/{}", holder.descriptor()) : folder;
  return {std::move(holder), std::move(path)};
}

}  // namespace palms::os
