#include "remote/proxy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "client/identity/caller.hpp"
#include "keeper/given_ports.hpp"
#include "os/fs.hpp"
#include "output/masker.hpp"
#include "task/summary.hpp"

namespace palms::remote {
namespace {

namespace request = protocol::request;
namespace reply = protocol::reply;
using protocol::HostMessage;

constexpr Millis remote_outcome_retry{5000};
constexpr Millis longest_wait_for_callers{5000};
// A caller waits 10 s for the answer to its stop.
constexpr Millis longest_wait_before_abandoning{8000};
constexpr Millis pause_while_elsewhere{5000};
constexpr std::size_t most_queued_for_caller = std::size_t{4} << 20;
constexpr std::size_t most_stop_text_bytes = 1000;

std::int64_t next_peer_number() {
  static std::int64_t last = 0;
  return ++last;
}

// Its name, its place in a queue and its caller are matters of this machine. The contract stays
// JSON, since a newer caller may have fields that this gateway does not know.
Json start_for(const protocol::Launch& launch, Json contract) {
  for (const auto* field :
       {"host", "replace", "request_id", "queue", "queue_slots", "after", "lifetime"})
    contract.erase(field);
  return {{"contract", std::move(contract)},
          {"secrets", launch.secrets},
          {"workspace", fmt::format("{}:{}", os::host_name(), launch.manifest.workspace)}};
}

}  // namespace

Proxy::Proxy(os::Loop& loop, Connection& connection, const store::Home& home,
             store::Manifest manifest, store::RemoteRun run)
    : loop_(loop),
      connection_(connection),
      host_folder_(home, connection.host()),
      mirror_(home, std::move(manifest), std::move(run)) {}

Result<std::unique_ptr<Proxy>> Proxy::launch(os::Loop& loop, Connection& connection,
                                             const Json& body) {
  auto launch = protocol::launch_from(body);
  if (!launch) return fail(Errc::Internal, "the gateway cannot read the launch");
  const auto& manifest = launch->manifest;
  store::RemoteRun run{.host = connection.host(),
                       .far_id = store::new_run_id(),
                       .owner = text_of(body, "owner"),
                       .record = store::record_outline(manifest)};
  run.record.status = task::Status::Queued;
  run.record.summary =
      task::summarise_live(manifest.contract, run.record, "It is being sent to " + run.host + ".");
  PALMS_TRY(store::HostFolder(launch->home, run.host).add_run(manifest.run_id));
  PALMS_TRY(store::store_remote_run(launch->home.run(manifest.run_id), run));
  // Had its caller died before this, others may have found the run void, and given its name away.
  if (const store::RunFolder folder(launch->home, manifest.run_id); !folder.is_locked()) {
    (void)folder.remove();
    store::HostFolder(launch->home, run.host).remove_run(manifest.run_id);
    return fail(Errc::Internal, "its folder was let go of before the gateway had it");
  }
  std::unique_ptr<Proxy> proxy(new Proxy(loop, connection, launch->home, manifest, std::move(run)));
  auto& self = *proxy;
  self.may_have_started_ = false;
  self.start_ = start_for(*launch, member(body, "contract"));
  self.launch_ = std::move(launch);
  self.gate_.emplace(loop, *self.launch_,
                     keeper::StartGate::Handlers{
                         .on_go = [&self] { self.go(); },
                         .on_wait =
                             [&self] {
                               self.has_waited_ = true;
                               self.mirror_.note_queued(self.gate_->remark());
                               self.tell_all(reply::Changed{self.mirror_.record()});
                             },
                         .on_skip =
                             [&self](const std::string& cause) {
                               self.end(self.mirror_.unstarted(task::Status::Skipped, cause));
                             }});
  if (const auto listening = self.listen(); !listening)
    self.end(self.mirror_.unstarted(task::Status::StartError, listening.error().message));
  if (!self.outcome_) self.watch_owner();
  if (!self.outcome_) self.gate_->begin();
  return proxy;
}

std::unique_ptr<Proxy> Proxy::resume(os::Loop& loop, Connection& connection,
                                     const store::Home& home, const std::string& run_id) {
  const store::RunFolder folder(home, run_id);
  auto manifest = folder.manifest();
  auto run = store::read_remote_run(folder.path());
  if (!manifest || !run || os::exists(folder.outcome_path())) return nullptr;
  std::unique_ptr<Proxy> proxy(
      new Proxy(loop, connection, home, std::move(*manifest), std::move(*run)));
  (void)proxy->listen();  // without a socket its end still reaches the folder
  proxy->mirror_.note_unreachable(connection.trouble());
  proxy->watch_owner();
  return proxy;
}

Result<> Proxy::listen() {
  const auto& folder = mirror_.folder().path();
  os::remove_endpoint(folder);
  auto endpoint = os::bind_endpoint(folder);
  PALMS_TRY(endpoint);
  listener_.emplace(loop_, folder, std::move(*endpoint), std::bind_front(&Proxy::admit, this));
  return {};
}

void Proxy::watch_owner() {
  const auto& key = mirror_.run().owner;
  if (key.empty()) return;
  const auto on_gone = [this] {
    stop({.by = mirror_.manifest().caller,
          .reason = "its caller is gone, and its lifetime is \"caller\""});
  };
  if (const auto process = client::process_with_key(key)) {
    if (auto watch = os::ExitWatch::start(loop_, *process, on_gone)) owner_ = std::move(*watch);
  }
  if (!owner_ && !client::key_is_running(key)) on_gone();
}

void Proxy::go() {
  for (const auto& [name, port] : keeper::ports_of_prerequisites(*launch_))
    start_["contract"]["env"].emplace(name, port);
  connection_.state() == Connection::State::Open ? on_open() : connection_.connect();
}

// What callers asked of the last connection is gone with it. They ask again when they are dropped.
void Proxy::on_open() {
  if (!needs_connection()) return;
  follow();
  std::erase_if(peers_, [](const Peer& peer) { return !peer.has_sent_input || peer.is_attached; });
}

void Proxy::follow() {
  mirror_.note_sent(connection_.machine());
  const auto& run = mirror_.run();
  auto body = start_;
  body["machine"] = run.machine;
  if (run.stop)
    body["stop"] =
        protocol::to_json(request::Stop{run.stop->status, run.stop->by, run.stop->reason});
  may_have_started_ = is_followed_ = true;
  connection_.send(
      {.kind = HostMessage::Kind::Follow, .run_id = far_id(), .body = std::move(body)});
}

// A run whose turn has come in an outage waits for the link. A new one tells its caller at once.
void Proxy::on_down() {
  is_followed_ = false;
  next_follow_.stop();
  if (!needs_connection()) return;
  const auto cause = fmt::format("{}: {}", connection_.host(), connection_.trouble());
  if (!may_have_started_ && !(has_waited_ && connection_.has_been_open()))
    return end(mirror_.unstarted(task::Status::StartError, cause));
  tell_unreachable(connection_.trouble());
}

void Proxy::tell_unreachable(const std::string& cause) {
  is_followed_ = false;
  if (abandon_timer_.active()) return abandon();
  mirror_.note_unreachable(cause);
  const auto record = mirror_.record();
  tell_all(reply::Changed{record});
  for (auto& peer : peers_) {
    peer.is_known_there = false;
    for (; peer.unanswered > 0; --peer.unanswered) {
      peer.channel->send(protocol::to_json(reply::Answer{
          record, "the link to its host was lost, so the input may or may not have arrived"}));
    }
  }
}

void Proxy::admit(os::File socket) {
  const auto place = peers_.insert(
      peers_.end(),
      {next_peer_number(), std::make_unique<protocol::Channel>(loop_, std::move(socket))});
  place->channel->listen([this, place](const Json& message) { serve(*place, message); },
                         [this, place] {
                           if (place->is_known_there && !outcome_)
                             connection_.send({HostMessage::Kind::Leave, far_id(), place->number});
                           peers_.erase(place);
                         });
}

void Proxy::serve(Peer& peer, const Json& message) {
  if (outcome_) return peer.channel->send(protocol::to_json(reply::Ended{*outcome_}));
  const auto asked = protocol::request_from(message);
  if (!asked)
    return peer.channel->send(
        protocol::to_json(reply::Unknown{clip(protocol::name_of_message(message), 100)}));
  if (const auto* wanted = std::get_if<request::Stop>(&*asked)) return stop(*wanted);
  if (const auto* join = std::get_if<request::Join>(&*asked))
    return mirror_.note_join({join->caller, join->request_id});
  // A kill command here cannot hit a process there, and neither writes the other's files.
  const auto* kill = std::get_if<request::ExpectKill>(&*asked);
  if ((kill != nullptr && kill->aim) ||
      std::holds_alternative<request::ShortenExpectedKill>(*asked))
    return peer.channel->send(protocol::to_json(reply::Answer{mirror_.record()}));
  if (std::holds_alternative<request::CountWrites>(*asked))
    return peer.channel->send(protocol::to_json(reply::WritesCounted{}));
  peer.is_attached = peer.is_attached || std::holds_alternative<request::Attach>(*asked);
  if (!is_followed_) return answer_here(peer, *asked);
  peer.has_sent_input = peer.has_sent_input || std::holds_alternative<request::Input>(*asked);
  peer.is_known_there = true;
  if (protocol::gets_answer(*asked)) ++peer.unanswered;
  connection_.send({HostMessage::Kind::ForKeeper, far_id(), peer.number, message});
}

// During an attempt to connect, the answer waits for its result.
void Proxy::answer_here(Peer& peer, const protocol::Request& request) {
  const bool waits =
      is_gated() ? !has_waited_ : connection_.state() == Connection::State::Connecting;
  if (std::holds_alternative<request::Watch>(request) && !waits)
    peer.channel->send(protocol::to_json(reply::Changed{mirror_.record()}));
  if (!protocol::gets_answer(request)) return;
  if (waits && !is_gated()) return void(++peer.unanswered);
  peer.has_sent_input = peer.has_sent_input || std::holds_alternative<request::Input>(request);
  peer.channel->send(protocol::to_json(reply::Answer{
      mirror_.record(), is_gated() ? "it is still queued" : "its host is unreachable"}));
}

void Proxy::stop(const request::Stop& stop) {
  const bool abandons = stop.status == task::Status::Lost;
  if (outcome_ || (!abandons && task::state_of(stop.status) != task::State::Killed)) return;
  const auto secrets = launch_ ? launch_->secrets : std::vector<std::string>();
  // Should this not be stored, it still holds for as long as this process lives.
  (void)mirror_.note_stop(
      {abandons ? task::Status::Terminated : stop.status, clip(stop.by, most_stop_text_bytes),
       clip(output::mask(stop.reason, secrets), most_stop_text_bytes), os::wall_now()});
  start_ = nullptr;
  if (!may_have_started_) return end(mirror_.unstarted(task::Status::Terminated, ""));
  if (abandons && !abandon_timer_.active()) {
    abandoned_by_ = one_line(stop.by, 80);
    abandon_timer_.start(longest_wait_before_abandoning, [this] { abandon(); });
  }
  connection_.state() == Connection::State::Open ? follow() : connection_.connect();
}

void Proxy::abandon() {
  end(mirror_.lost(fmt::format("{} gave it up while {} was unreachable, and it may still run there",
                               abandoned_by_, connection_.host())));
}

void Proxy::on_message(const HostMessage& message) {
  if (outcome_) return;
  const auto& host = connection_.host();
  if (message.kind == HostMessage::Kind::Elsewhere) {
    next_follow_.start(pause_while_elsewhere, [this] { on_open(); });
    return tell_unreachable(fmt::format("that name now leads to {}, and the run is on {}",
                                        one_line(connection_.machine(), 80),
                                        one_line(mirror_.run().machine, 80)));
  }
  if (message.kind != HostMessage::Kind::Absent) return take_reply(message);
  if (mirror_.run().confirmed || flag_of(message.body, "was_started"))
    return end(mirror_.lost(host + " no longer has a record of it"));
  const auto cause = text_of(message.body, "cause");
  end(mirror_.unstarted(task::Status::StartError,
                        cause.empty()
                            ? "PALMS was ended here before it had sent the command to " + host
                            : fmt::format("{}: {}", host, one_line(cause, 600))));
}

void Proxy::take_reply(const HostMessage& message) {
  abandon_timer_.stop();
  if (message.body.contains("notices")) {
    for (const auto kind : mirror_.note_notices(text_of(message.body, "notices")))
      tell_all(reply::Notice{kind});
  }
  auto told = protocol::reply_from(member(message.body, "reply"));
  if (!told) return;
  auto* record = protocol::record_in(*told);
  if (record != nullptr)
    *record = mirror_.localised(std::move(*record), connection_.clock_offset());
  if (message.kind == HostMessage::Kind::News) {
    if (record == nullptr) return;
    start_ = nullptr;
    mirror_.note_record(*record);
    return record->ended() ? end(std::move(*record)) : tell_all(*told);
  }
  const auto peer = std::ranges::find(peers_, message.number, &Peer::number);
  if (peer == peers_.end()) return;
  // It came by another socket than the news, and may have overtaken it or been overtaken.
  if (record != nullptr && record->status != mirror_.run().record.status)
    *record = mirror_.record();
  if (protocol::is_answer(*told)) --peer->unanswered;
  if (peer->channel->queued() < most_queued_for_caller)
    peer->channel->send(protocol::to_json(*told));
}

void Proxy::tell_all(const protocol::Reply& reply) {
  const auto message = protocol::to_json(reply);
  for (auto& peer : peers_) {
    if (peer.channel->queued() < most_queued_for_caller) peer.channel->send(message);
  }
}

void Proxy::end(task::Record outcome) {
  if (gate_) gate_->cancel();
  abandon_timer_.stop();
  if (launch_) std::ranges::copy(launch_->warnings, std::back_inserter(outcome.warnings));
  outcome_ = std::move(outcome);
  store_outcome();
  tell_all(reply::Ended{*outcome_});
}

void Proxy::store_outcome() {
  const auto written = mirror_.store_outcome(*outcome_);
  stored_ = written || written.error().code == Errc::NotFound;
  if (!stored_) return timer_.start(remote_outcome_retry, [this] { store_outcome(); });
  host_folder_.remove_run(mirror_.manifest().run_id);
  os::remove_endpoint(mirror_.folder().path());
  if (may_have_started_) connection_.send({HostMessage::Kind::Done, far_id()});
  timer_.start(longest_wait_for_callers, [this] { peers_.clear(); });
}

void Proxy::leave_if_removed() {
  if (!outcome_ && !os::exists(mirror_.folder().path()))
    end(mirror_.lost("its folder here was removed"));
}

bool Proxy::is_finished() const {
  return stored_ &&
         std::ranges::all_of(peers_, [](const Peer& peer) { return peer.channel->queued() == 0; });
}

}  // namespace palms::remote
