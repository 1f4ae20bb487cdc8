#include "mcp/workers.hpp"

#include <fmt/format.h>

#include <exception>
#include <system_error>
#include <thread>
#include <utility>

#include "mcp/call.hpp"
#include "mcp/tasks.hpp"
#include "mcp/tools.hpp"

namespace palms::mcp {
namespace {

RpcResult<Json> perform(Call& call) {
  try {
    return call.request().method == "tools/call" ? call_tool(call) : call_task_method(call);
  } catch (const std::exception& error) {
    call.told = {};
    return rpc_fail(RpcCode::Internal, fmt::format("a fault of PALMS: {}", error.what()));
  }
}

void refuse_busy(const Request& request, Exchange& exchange, std::string_view cause) {
  exchange.settle(response_for(
      request, rpc_fail(RpcCode::Internal,
                        fmt::format("{}, so this call did nothing; repeat it when another has "
                                    "returned, and wait for many runs with one wait_task",
                                    cause))));
}

}  // namespace

Workers::Workers(Send send) : send_(std::move(send)) {}

void Workers::start(Request request, std::shared_ptr<Exchange> exchange) {
  std::unique_lock lock(mutex_);
  if (jobs_.size() >= max_concurrent_calls) {
    lock.unlock();
    refuse_busy(request, *exchange, fmt::format("{} calls are open", max_concurrent_calls));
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
  Call call(job.request, [&](const Json& message) { return !job.cancelled && send_(message); });
  attach(job, &call.session());
  auto outcome = perform(call);
  attach(job, nullptr);
  // Read once: opencode cancels every request after it has the response, which was still told.
  const bool cancelled = job.cancelled;
  job.exchange->settle(cancelled ? Json() : response_for(job.request, std::move(outcome)));
  if (!cancelled && job.exchange->flushed()) client::acknowledge(call.session(), call.told);
}

void Workers::attach(Job& job, client::Session* session) {
  const std::scoped_lock lock(mutex_);
  job.session = session;
  if (session != nullptr && (job.cancelled || waits_ended_)) session->end_wait();
}

void Workers::remove(std::list<Job>::iterator job) {
  const std::scoped_lock lock(mutex_);
  jobs_.erase(job);
  if (jobs_.empty()) idle_.notify_all();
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
  return idle_.wait_for(lock, limit, [this] { return jobs_.empty(); });
}

}  // namespace palms::mcp
