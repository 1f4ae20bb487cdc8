// The way back for one line of input: a single response, or a batch's responses as one array.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <optional>

#include "base/json.hpp"

namespace palms::mcp {

// Writes one message whole, and says whether it was flushed. Any thread may call it.
using Send = std::function<bool(const Json&)>;

class Exchange {
 public:
  // `messages` is the number of calls of settle() to come.
  Exchange(Send send, bool batch, std::size_t messages);

  // Gives one message its response, or with null none. The last one sends them.
  void settle(Json response);

  // Whether the client may have the responses by now. Never blocks.
  bool settled() const { return unsettled_ == 0; }

  // Waits until every message is settled, and says whether the responses were flushed.
  bool flushed();

 private:
  Send send_;
  bool batch_;
  std::mutex mutex_;
  std::condition_variable sent_;
  std::atomic<std::size_t> unsettled_;
  Json responses_ = Json::array();
  std::optional<bool> flushed_;
};

}  // namespace palms::mcp
