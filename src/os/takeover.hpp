// Stands in for another program: steps aside for it, or passes its output on.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "base/time.hpp"
#include "os/file.hpp"

namespace palms::os {

// Makes this process that program, with the signal dispositions that this one was started with.
// It returns only when the program cannot be run.
Error replace_process(const std::vector<std::string>& arguments);

// Exits with every signal handler still in place.
[[noreturn]] void exit_at_once(int code);

// Whether both lead to the same file, pipe or terminal.
bool is_same_file(const File& one, const File& other);
bool is_regular_file(const File& file);

enum class Relayed {
  All,
  Interrupted,  // a SignalWatch has a signal for the loop to deliver
  Stalled,      // the reader took nothing for the whole of `timeout`
  ReaderGone,
  Refused,  // as by a full disk
};

// Writes `bytes` and removes from them what was written. Without `timeout`, it waits for the
// reader until a watched signal arrives.
Relayed relay(const File& file, std::string_view& bytes, std::optional<Millis> timeout);

}  // namespace palms::os
