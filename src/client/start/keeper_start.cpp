#include "client/start/keeper_start.hpp"

#include <list>
#include <mutex>
#include <utility>

#include "base/json.hpp"
#include "client/remote/gateway_call.hpp"
#include "os/detach.hpp"
#include "os/endpoint.hpp"
#include "os/fs.hpp"
#include "os/system.hpp"
#include "os/takeover.hpp"
#include "store/roles.hpp"

namespace palms::client {
namespace {

constexpr Millis longest_leaving{5000};

// The system closes these when this process ends, however it ends, and that is the message.
void hold_until_exit(const store::RunFolder& folder, os::File caller_pipe) {
  static std::mutex mutex;
  static auto& held = *new std::list<std::pair<std::string, os::File>>;
  const std::scoped_lock lock(mutex);
  held.remove_if([](const auto& entry) { return os::exists(entry.first); });
  held.emplace_back(folder.outcome_path(), std::move(caller_pipe));
}

}  // namespace

Result<std::unique_ptr<WaitingKeeper>> WaitingKeeper::start(os::Loop& loop,
                                                            const protocol::Launch& launch,
                                                            bool standalone) {
  std::unique_ptr<WaitingKeeper> keeper(
      new WaitingKeeper(loop, {launch.home, launch.manifest.run_id}));
  const os::File none;
  auto lock = keeper->folder_.create(launch.manifest);
  if (!standalone) PALMS_TRY(lock);
  if (!launch.contract.host.empty()) {
    keeper->lock_ = std::move(*lock);
    return keeper;
  }
  const auto endpoint = standalone ? os::File() : os::bind_endpoint(keeper->folder_.path());
  const auto make_pipe = [] { return os::Pipe::make(os::Pipe::Use::BothOurs); };
  auto inward = make_pipe();
  auto outward = make_pipe();
  auto caller_pipe = launch.contract.lifetime == task::Lifetime::Caller ? make_pipe() : os::Pipe();
  PALMS_TRY(endpoint);
  for (const auto* pipe : {&inward, &outward, &caller_pipe}) PALMS_TRY(*pipe);
  const bool passes_input = launch.policy.passthrough != protocol::Passthrough::None;
  // A pipe in the keeper's hands would keep its reader waiting for an end.
  const auto if_plain = [&](const os::File& stream) {
    return passes_input && os::is_regular_file(stream) ? &stream : &none;
  };
  PALMS_TRY(
      os::start_detached({std::string(store::keeper_role), launch.manifest.run_id},
                         {lock ? &*lock : &none, &*endpoint, &inward->read_end, &outward->write_end,
                          &caller_pipe->read_end, passes_input ? &os::standard_input() : &none,
                          if_plain(os::standard_output()), if_plain(os::standard_error())}));
  keeper->channel_ = std::make_unique<protocol::Channel>(loop, std::move(outward->read_end),
                                                         std::move(inward->write_end));
  keeper->caller_pipe_ = std::move(caller_pipe->write_end);
  return keeper;
}

WaitingKeeper::~WaitingKeeper() {
  lock_.close();
  if (launched_ || os::remove_tree(folder_.path()) || !channel_) return;
  // Windows keeps a folder while a file in it is open, so the keeper has to leave first.
  channel_.reset();
  const auto deadline = os::awake_now() + longest_leaving;
  while (!os::remove_tree(folder_.path()) && os::awake_now() < deadline) os::pause_for(Millis(5));
}

Result<std::unique_ptr<Link>> WaitingKeeper::launch(const protocol::Launch& launch,
                                                    store::RunRow row) {
  launched_ = true;
  if (!launch.contract.host.empty()) return launch_on_host(loop_, launch, std::move(row));
  if (caller_pipe_) hold_until_exit(folder_, std::move(caller_pipe_));
  channel_->send(to_json(launch));  // should the keeper be gone, the link finds that out
  return std::make_unique<Link>(loop_, Run{launch.home, std::move(row)}, std::move(channel_));
}

}  // namespace palms::client
