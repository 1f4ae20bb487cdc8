// Runs each request on a thread of its own, so that no wait holds up another call.
// A response counts as told only once it is flushed, and a cancelled request gets none.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <list>
#include <memory>
#include <mutex>

#include "base/time.hpp"
#include "mcp/protocol.hpp"
#include "mcp/roots.hpp"

namespace palms::client {
class Session;
}

namespace palms::mcp {

class Workers : public Executor {
 public:
  // A call beyond what `open_files` allows is refused.
  Workers(Send send, std::size_t open_files);

  void start(Request request, std::shared_ptr<Exchange> exchange) override;
  void cancel(const Json& id) override;
  void hear(const Json& message) override { roots_.hear(message); }

  // Every call, present or later, answers with what it has now.
  void end_waits();
  void cancel_all();

  // Whether all calls were over within `limit`. Until they are, this object must not be destroyed.
  bool await_idle(Millis limit);

 private:
  struct Job {
    Request request;
    std::shared_ptr<Exchange> exchange;
    client::Session* session = nullptr;  // while it can wait; guarded by mutex_
    std::atomic<bool> cancelled = false;
  };

  void work(Job& job);
  void await_earlier_receipts(const Job& job);
  void attach(Job& job, client::Session* session);
  void remove(std::list<Job>::iterator job);

  Send send_;
  Roots roots_{send_};
  std::size_t max_calls_;
  std::mutex mutex_;
  std::condition_variable job_removed_;
  std::list<Job> jobs_;
  bool waits_ended_ = false;
};

}  // namespace palms::mcp
