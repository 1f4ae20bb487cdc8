// Reads a run's log, in bounded memory. It works the same on a live run and an ended one.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "client/reply.hpp"
#include "store/log/lines.hpp"

namespace palms::client {

// The choices narrow each other, and `tail` comes last.
struct LogQuery {
  std::string lines;  // "A:B", "A:", ":B" or "A"
  std::string grep;
  std::uint64_t context = 0;  // lines before and after each match
  bool unread = false;
  std::optional<std::uint64_t> tail;
};

// Makes a read go on until the run ends. It is called before each wait for more output, with a
// reply for what has been read so far.
using Follow = std::function<Result<>(const Reply&)>;

// `on_line` returns false for a line that it does not take, which ends the read. Acknowledging the
// reply marks the lines as read by this caller; a search or a look ahead marks none.
Result<Reply> read_log(Session& session, const std::string& id, const LogQuery& query,
                       const store::LogLines::OnLine& on_line, const Follow& follow = {});

// The stored bytes, which mark no line as read. `dropped` says how many the cap dropped just before
// these.
using OnLogBytes = std::function<bool(std::uint64_t dropped, std::string_view bytes)>;
Result<Reply> read_raw_log(Session& session, const std::string& id, const OnLogBytes& on_bytes,
                           const Follow& follow = {});

}  // namespace palms::client
