// Reads what others write to a plain file, as `tail -f` does.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.hpp"
#include "os/file.hpp"
#include "os/loop.hpp"

namespace palms::os {

// For reading, with a position of its own. Errc::Unsupported where the system cannot do that.
Result<File> open_again(const File& file);

class FileFollower {
 public:
  // Starts at the file's present end. `on_data` must not destroy this.
  FileFollower(Loop& loop, File file, std::function<void(std::string_view)> on_data);
  FileFollower(const FileFollower&) = delete;
  FileFollower& operator=(const FileFollower&) = delete;
  ~FileFollower();

  std::uint64_t unread_bytes() const;
  // Delivers all that the file holds now.
  void drain();
  // From now on only drain() delivers, and nothing that is written after this call.
  void stop();

 private:
  struct Watch;

  bool read_block(std::uint64_t end);
  void look();

  Loop& loop_;
  File file_;
  std::function<void(std::string_view)> on_data_;
  std::uint64_t offset_;
  std::optional<std::uint64_t> end_;
  std::string buffer_;
  Timer timer_;
  bool look_is_due_ = true;
  Watch* watch_ = nullptr;  // freed by the loop once closed
  bool watching_ = false;
};

}  // namespace palms::os
