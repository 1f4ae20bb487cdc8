#include "keeper/keeper.hpp"

#include <memory>
#include <optional>
#include <utility>

#include "keeper/requests.hpp"
#include "keeper/supervisor.hpp"
#include "os/detach.hpp"
#include "os/endpoint.hpp"
#include "os/own_scope.hpp"
#include "os/signals.hpp"
#include "runner/local/local_runner.hpp"
#include "runner/slurm/slurm_runner.hpp"
#include "store/roles.hpp"

namespace palms::keeper {
namespace {

constexpr Millis longest_wait_for_peers{5000};
// Most runs are over by then, and cost systemd nothing.
constexpr Millis age_for_own_scope{1000};

os::File inherit(protocol::Passed place) {
  return os::take_passed(static_cast<std::size_t>(place));
}

// The files are taken before any other is opened, which could get the number of a missing one.
struct Inherited {
  using enum protocol::Passed;

  os::File lock = inherit(Lock);
  os::File endpoint = inherit(Endpoint);
  os::File incoming = inherit(Incoming);
  os::File outgoing = inherit(Outgoing);
  os::File caller_pipe = inherit(CallerPipe);
  CallerStreams streams{inherit(Input), inherit(Output), inherit(Errors)};
};

class Keeper {
 public:
  explicit Keeper(Inherited inherited) : inherited_(std::move(inherited)) {}

  void run() {
    peers_.add(std::make_unique<protocol::Channel>(loop_, std::move(inherited_.incoming),
                                                   std::move(inherited_.outgoing)));
    // A caller that goes without sending a launch has joined another run, or has died.
    loop_.run_until([&] { return supervisor_ ? may_leave() : peers_.empty(); });
    if (supervisor_) leave();
  }

 private:
  // Without a socket, nobody could ask for an outcome that is not stored.
  bool may_leave() const { return supervisor_->stored() || (supervisor_->ended() && !listener_); }

  void on_message(Peer& peer, const Json& message) {
    if (supervisor_) return serve_request(*supervisor_, peer, message);
    launch_ = protocol::launch_from(message);
    if (!launch_) return;
    peer.wants_output = launch_->policy.passthrough != protocol::Passthrough::None;
    begin();
  }

  void begin() {
    if (launch_->contract.slurm) {
      runner_ = std::make_unique<runner::SlurmRunner>(loop_, *launch_);
    } else {
      runner_ = std::make_unique<runner::LocalRunner>(loop_, *launch_);
    }
    supervisor_ = std::make_unique<Supervisor>(loop_, *launch_, *runner_, peers_,
                                               std::move(inherited_.streams));
    if (inherited_.endpoint) {
      listener_.emplace(loop_, folder(), std::move(inherited_.endpoint), [this](os::File socket) {
        peers_.admit(std::make_unique<protocol::Channel>(loop_, std::move(socket)));
      });
    }
    if (inherited_.caller_pipe) {
      caller_pipe_.emplace(loop_, std::move(inherited_.caller_pipe));
      caller_pipe_->read([](std::string_view) {}, [this] { on_caller_gone(); });
    }
    scope_timer_.start(age_for_own_scope,
                       [this] { scope_.emplace(loop_, "palms-" + launch_->manifest.run_id); });
    supervisor_->begin();
  }

  void on_caller_gone() {
    constexpr std::string_view reason = "its caller is gone, and its lifetime is \"caller\"";
    const auto& manifest = launch_->manifest;
    supervisor_->capture().release_late_output();
    if (manifest.from_prefix)
      return supervisor_->stop_for_prefix("SIGKILL", manifest.caller, reason);
    supervisor_->stop(task::Status::Terminated, manifest.caller, reason);
  }

  // Frees the lock, lets the waiters take the event, and stays for kept processes.
  void leave() {
    if (!runner_->keeps_processes()) stop_listening();
    inherited_.lock.close();
    bool late = false;
    os::Timer limit(loop_);
    limit.start(longest_wait_for_peers, [&] { late = true; });
    loop_.run_until([&] { return peers_.flushed(late ? &Peer::wants_output : nullptr); });
    limit.stop();
    if (!listener_) peers_.close_all();
    supervisor_->sync();
    os::restore_default_signal("SIGTERM");
    // Whoever is connected hears, by the connection's end, that the last one is gone.
    loop_.run_until([&] { return !runner_->keeps_processes(); });
    if (listener_) supervisor_->write_sampler().store();
    if (listener_) stop_listening();
    peers_.close_all();
    loop_.run_until([&] { return supervisor_->capture().closed(); });
  }

  void stop_listening() {
    listener_.reset();
    os::remove_endpoint(folder());
  }

  std::string folder() const { return launch_->home.run(launch_->manifest.run_id); }

  Inherited inherited_;
  os::Loop loop_;
  Peers peers_{{.on_message = std::bind_front(&Keeper::on_message, this), .on_flow = [this] {
                  if (supervisor_) supervisor_->on_flow();
                }}};
  std::optional<protocol::Launch> launch_;
  std::unique_ptr<runner::Runner> runner_;
  std::unique_ptr<Supervisor> supervisor_;
  std::optional<os::Listener> listener_;
  std::optional<os::Stream> caller_pipe_;
  os::Timer scope_timer_{loop_};
  std::optional<os::OwnScope> scope_;
};

}  // namespace

int run_keeper() {
  Inherited inherited;
  if (!inherited.incoming || !inherited.outgoing) return 125;
  os::set_own_name(store::keeper_role);
  // A stop has an author and comes as a message. A signal that goes round, as at a logout, must
  // not cost the run its outcome.
  for (const auto* name : {"SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM"}) os::ignore_signal(name);
  Keeper(std::move(inherited)).run();
  return 0;
}

}  // namespace palms::keeper
