#include "keeper/requests.hpp"

#include <memory>
#include <string>

#include "base/text.hpp"

namespace palms::keeper {
namespace {

namespace request = protocol::request;
namespace reply = protocol::reply;

struct RequestHandler {
  Supervisor& supervisor;
  Peer& peer;
  std::string refused;

  void confirm_prompt() const {
    if (auto* attempt = supervisor.attempt()) attempt->prompts().confirm();
  }

  void operator()(const request::Watch& watch) const {
    confirm_prompt();
    peer.wants_progress = watch.progress;
    // This ends a `start`, whose caller may then edit: not before the stage has its copy. And it
    // must learn whether sbatch takes the job.
    if (!supervisor.is_starting()) peer.send(reply::Changed{supervisor.record()});
    if (watch.progress) supervisor.progress().on_watcher();
  }

  void operator()(const request::Status& /*status*/) const { confirm_prompt(); }

  void operator()(const request::Join& join) const {
    supervisor.events().joined({join.caller, join.request_id});
  }

  void operator()(const request::Stop& stop) const {
    if (task::state_of(stop.status) != task::State::Killed) return;
    supervisor.stop(stop.status, stop.by, stop.reason);
    if (supervisor.stuck()) peer.send(reply::Stuck{supervisor.record()});
  }

  void operator()(const request::ExpectKill& kill) const { supervisor.expect_kill(kill); }

  void operator()(const request::ShortenExpectedKill& kill) const {
    supervisor.shorten_expected_kill(kill.id, kill.window);
  }

  // The peer reads earlier lines from the log, up to the count in the answer.
  void operator()(const request::FindLine& find) const {
    peer.alive = std::make_shared<Peer*>(&peer);
    const auto pattern = output::Pattern::compile(find.pattern);
    if (!pattern) return;
    supervisor.capture().digest().watch(
        *pattern, [asker = std::weak_ptr(peer.alive)](std::uint64_t number, std::string_view line) {
          if (const auto present = asker.lock())
            (*present)->send(reply::Match{static_cast<std::int64_t>(number), clip(line, 2000)});
          return false;
        });
  }

  void operator()(const request::Input& input) {
    peer.may_be_dropped = false;
    refused = supervisor.take_input(input);
  }

  void operator()(const request::Attach& /*attach*/) const {
    peer.may_be_dropped = false;
    peer.attached = true;
  }

  void operator()(const request::Resize& size) const {
    if (auto* attempt = supervisor.attempt()) {
      attempt->streams().resize(
          {static_cast<std::size_t>(size.columns), static_cast<std::size_t>(size.rows)});
    }
  }

  void operator()(const request::Signalled& signal) const {
    supervisor.stop_for_prefix(signal.signal, signal.by, signal.reason);
  }

  void operator()(const request::HangUp& stream) const {
    supervisor.capture().hang_up(stream.errors);
  }

  void operator()(const request::CountWrites& count) const {
    if (!count.store) return supervisor.write_sampler().on_edit();
    supervisor.write_sampler().store();
    peer.send(reply::WritesCounted{});
  }
};

}  // namespace

void serve_request(Supervisor& supervisor, Peer& peer, const Json& message) {
  const auto asked = protocol::request_from(message);
  // Kept processes may go on writing.
  if (supervisor.ended() && !(asked && std::holds_alternative<request::CountWrites>(*asked)))
    return peer.send(reply::Ended{supervisor.record()});
  if (!asked) return peer.send(reply::Unknown{clip(protocol::name_of_message(message), 100)});
  RequestHandler handler{supervisor, peer};
  std::visit(handler, *asked);
  if (protocol::gets_answer(*asked) && !supervisor.ended())
    peer.send(reply::Answer{supervisor.record(), handler.refused});
}

}  // namespace palms::keeper
