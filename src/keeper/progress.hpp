// Tells the waiters that asked for it of the latest output, a few times a second at most. While
// there is no output, or nobody asks, it does nothing.
#pragma once

#include <cstdint>
#include <string>

#include "keeper/peers.hpp"
#include "os/loop.hpp"
#include "output/digest.hpp"

namespace palms::keeper {

class Progress {
 public:
  // With `stream`, a report also carries the lines since the one before, as far as they fit.
  Progress(os::Loop& loop, Peers& peers, output::Digest& digest, bool stream);

  void on_watcher();
  void on_output();
  void flush();

 private:
  void collect_lines();

  Peers& peers_;
  output::Digest& digest_;
  bool stream_;
  os::Timer pause_;
  bool news_ = false;
  bool collecting_ = false;
  std::string text_;
  std::uint64_t last_collected_ = 0;
};

}  // namespace palms::keeper
