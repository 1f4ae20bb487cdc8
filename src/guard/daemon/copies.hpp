// The baseline's copies of files that git cannot give back. They are kept on disk, within one
// budget for all workspaces, and last no longer than the daemon. Any thread may use them.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace palms::guard::daemon {

class Copies {
 public:
  // `folder` exists, and is for these alone.
  explicit Copies(std::string folder) : folder_(std::move(folder)) {}

  const std::string& folder() const { return folder_; }

  // Errc::NoSpace past the budget, or on a full disk.
  Result<std::uint64_t> keep(std::string_view bytes);
  Result<std::string> read(std::uint64_t number) const;
  void drop(std::uint64_t number, std::uint64_t size);

 private:
  std::string path_of(std::uint64_t number) const;

  std::string folder_;
  std::atomic<std::uint64_t> last_number_ = 0;
  std::atomic<std::uint64_t> disk_bytes_ = 0;
};

}  // namespace palms::guard::daemon
