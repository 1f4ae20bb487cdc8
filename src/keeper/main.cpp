#include "keeper/main.hpp"

#include <memory>
#include <optional>

#include "base/json.hpp"
#include "keeper/keeper.hpp"
#include "os/detach.hpp"
#include "os/signals.hpp"
#include "store/roles.hpp"

namespace palms::keeper {
namespace {

os::File inherit(protocol::Passed place) {
  return os::take_passed(static_cast<std::size_t>(place));
}

}  // namespace

int run_keeper() {
  using enum protocol::Passed;
  Inherited inherited{inherit(Lock),  inherit(Endpoint), inherit(StartPermit), inherit(Lifeline),
                      inherit(Input), inherit(Output),   inherit(Errors),      inherit(QuietMarks)};
  auto incoming = inherit(Incoming);
  auto outgoing = inherit(Outgoing);
  if (!incoming || !outgoing) return 125;
  os::set_own_name(store::keeper_role);
  // A stop has an author and comes as a message. A signal that goes round, as at a logout, must
  // not cost the run its outcome.
  for (const auto* name : {"SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM"}) os::ignore_signal(name);

  os::Loop loop;
  std::unique_ptr<Keeper> keeper;
  std::optional<Peers> peers;
  const auto on_message = [&](Peer& peer, const Json& message) {
    if (keeper) return keeper->on_message(peer, message);
    auto launch = protocol::launch_from(message);
    if (!launch) return;
    peer.wants_output = launch->passthrough != protocol::Passthrough::None;
    keeper = std::make_unique<Keeper>(loop, *peers, std::move(*launch), std::move(inherited));
    keeper->begin();
  };
  peers.emplace(Peers::Handlers{on_message, [&] {
                                  if (keeper) keeper->on_flow();
                                }});
  peers->add(std::make_unique<protocol::Channel>(loop, std::move(incoming), std::move(outgoing)));
  // A caller that goes without sending a launch has joined another run, or has died.
  loop.run_until([&] { return keeper ? keeper->finished() : peers->empty(); });
  if (keeper) keeper->leave();
  return 0;
}

}  // namespace palms::keeper
