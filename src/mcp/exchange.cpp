#include "mcp/exchange.hpp"

#include <utility>

namespace palms::mcp {

Exchange::Exchange(Send send, bool batch, std::size_t messages)
    : send_(std::move(send)), batch_(batch), unsettled_(messages) {}

void Exchange::settle(Json response) {
  const std::scoped_lock lock(mutex_);
  if (!response.is_null()) responses_.push_back(std::move(response));
  if (--unsettled_ > 0) return;
  flushed_ = !responses_.empty() && send_(batch_ ? responses_ : responses_.front());
  sent_.notify_all();
}

bool Exchange::flushed() {
  std::unique_lock lock(mutex_);
  sent_.wait(lock, [this] { return flushed_.has_value(); });
  return *flushed_;
}

}  // namespace palms::mcp
