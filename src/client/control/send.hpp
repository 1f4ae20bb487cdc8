// Gives input to an interactive run, and answers with what follows.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "client/reply.hpp"

namespace palms::client {

struct SendOptions {
  std::optional<std::string> text;
  bool newline = true;            // after `text`, unless there are keys
  std::vector<std::string> keys;  // after `text`: "ctrl-c", "enter", "up"…
  bool eof = false;
  std::optional<Millis> timeout;  // for the answer
};

// Returns at the next prompt, at the end of the run, or when the output has paused. The `output`
// of a live record is only what came after the input.
Result<Reply> send(Session& session, const std::string& id, const SendOptions& options);

}  // namespace palms::client
