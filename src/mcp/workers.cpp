#include "mcp/workers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <optional>
#include <system_error>
#include <thread>
#include <utility>

#include "mcp/call.hpp"
#include "mcp/tasks.hpp"
#include "mcp/tools.hpp"

namespace palms::mcp {
namespace {

constexpr std::size_t max_concurrent_calls = 1024;
constexpr std::size_t files_per_call = 10;  // its loop, its database and a keeper's socket
constexpr Millis time_for_receipts{1000};

// A new run's event is new, and its start is too hot a path to wait on.
bool may_repeat_an_event(const Request& request) {
  return text_of(request.params, "name") != spawn_task_tool.name ||
         member(request.params, "arguments").contains("request_id");
}

void refuse_busy(const Request& request, Exchange& exchange, std::string_view cause) {
  exchange.settle(response_for(
      request, rpc_fail(RpcCode::Internal,
                        fmt::format("{}, so this call did nothing; repeat it when another has "
                                    "returned, and wait for many runs with one wait_task",
                                    cause))));
}

}  // namespace

Workers::Workers(Send send, std::size_t open_files)
    : send_(std::move(send)),
      max_calls_(std::min(max_concurrent_calls, open_files / files_per_call)) {}

void Workers::start(Request request, std::shared_ptr<Exchange> exchange) {
  std::unique_lock lock(mutex_);
  if (jobs_.size() >= max_calls_) {
    lock.unlock();
    refuse_busy(request, *exchange, fmt::format("{} calls are open", max_calls_));
    return;
  }
  const auto job = jobs_.emplace(jobs_.end());
  job->request = std::move(request);
  job->exchange = std::move(exchange);
  lock.unlock();
  try {
    std::thread([this, job] {
      work(*job);
      remove(job);
    }).detach();
  } catch (const std::system_error& error) {
    refuse_busy(job->request, *job->exchange, fmt::format("no thread is left ({})", error.what()));
    remove(job);
  }
}

void Workers::work(Job& job) {
  std::optional<Call> call;
  RpcResult<Json> outcome;
  try {
    call.emplace(job.request, roots_,
                 [&](const Json& note) { return !job.cancelled && send_(note); });
    attach(job, &call->session());
    if (may_repeat_an_event(job.request)) await_earlier_receipts(job);
    outcome = job.request.method == "tools/call" ? call_tool(*call) : call_task_method(*call);
  } catch (const std::exception& error) {
    outcome = rpc_fail(RpcCode::Internal, fmt::format("a fault of PALMS: {}", error.what()));
  }
  attach(job, nullptr);
  // Read once: opencode cancels every request after it has the response, which was still told.
  const bool cancelled = job.cancelled;
  const bool tells = !cancelled && outcome.has_value();
  job.exchange->settle(cancelled ? Json() : response_for(job.request, std::move(outcome)));
  if (tells && job.exchange->flushed()) client::acknowledge(call->session(), call->told);
}

// A response is flushed, the client sends its next call, and that one reads the database before the
// first is marked as told: it would lack `already_seen`. So it lets answered calls finish first.
void Workers::await_earlier_receipts(const Job& job) {
  std::unique_lock lock(mutex_);
  job_removed_.wait_for(lock, time_for_receipts, [&] {
    const auto first = std::ranges::find_if(
        jobs_, [&](const Job& other) { return &other == &job || other.exchange->settled(); });
    return &*first == &job;
  });
}

void Workers::attach(Job& job, client::Session* session) {
  const std::scoped_lock lock(mutex_);
  job.session = session;
  if (session != nullptr && (job.cancelled || waits_ended_)) session->end_wait();
}

void Workers::remove(std::list<Job>::iterator job) {
  const std::scoped_lock lock(mutex_);
  jobs_.erase(job);
  job_removed_.notify_all();
}

void Workers::cancel(const Json& id) {
  const std::scoped_lock lock(mutex_);
  for (auto& job : jobs_) {
    if (job.request.id != id) continue;
    job.cancelled = true;
    if (job.session != nullptr) job.session->end_wait();
  }
}

void Workers::end_waits() {
  const std::scoped_lock lock(mutex_);
  waits_ended_ = true;
  for (auto& job : jobs_) {
    if (job.session != nullptr) job.session->end_wait();
  }
}

void Workers::cancel_all() {
  {
    const std::scoped_lock lock(mutex_);
    for (auto& job : jobs_) job.cancelled = true;
  }
  end_waits();
}

bool Workers::await_idle(Millis limit) {
  std::unique_lock lock(mutex_);
  return job_removed_.wait_for(lock, limit, [this] { return jobs_.empty(); });
}

}  // namespace palms::mcp
