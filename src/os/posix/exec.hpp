// The steps between fork and exec. For use inside os/, on POSIX systems.
#pragma once

#include <csignal>
#include <span>
#include <string>
#include <vector>

namespace palms::os {

// Keeps this thread's handlers from running in a child that has not yet reset them.
class BlockedSignals {
 public:
  BlockedSignals();
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals();

 private:
  sigset_t before_{};
};

// A null-terminated array that points into `texts`.
std::vector<char*> c_array(const std::vector<std::string>& texts);

// Both are async-signal-safe.
void reset_signals();

// A umask that binds the owner would make the state folder unusable for good, so PALMS drops that
// part for its own files. Whatever it starts gets the caller's umask back.
void relax_umask();
void restore_umask();
// Undoes raise_open_file_limit.
void restore_file_limit();
// Makes `sources[i]` descriptor i, open across exec, and closes all others. -1 leaves i closed.
bool arrange_descriptors(std::span<int> sources);

}  // namespace palms::os
