// The next content of a file that is not PALMS's own. It is on the disk before it takes the file's
// place in one step, so that not even a power cut leaves a part of it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/result.hpp"
#include "os/file.hpp"

namespace palms::os {

class Draft {
 public:
  explicit Draft(std::string path);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();  // discards what was not published

  // With the mode and owner of the file `model`; private to the user when there is no such file.
  Result<> write(std::string_view bytes, const std::string& model);
  // Without `permissions`, with those of any new file.
  Result<> write(std::string_view bytes, std::optional<int> permissions);
  // After a write. Few users may give a file away, so this often fails where the owners differ.
  Result<> take_owner_of(const std::string& model);
  Result<> publish();

  // Removes the drafts beside `path` that a killed process has left. Nobody may be writing one.
  static void remove_abandoned(const std::string& path);

 private:
  std::string path_;
  std::string draft_;
  File file_;
};

}  // namespace palms::os
