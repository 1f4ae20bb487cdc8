// The Keeper's answers to its callers. protocol/launch.hpp lists the messages.
#include "base/json.hpp"
#include "base/text.hpp"
#include "keeper/keeper.hpp"
#include "output/masker.hpp"

namespace palms::keeper {

void Keeper::on_message(Peer& peer, const Json& message) {
  if (outcome_) {
    return peer.channel->send(news("ended"));
  }
  const auto op = text_of(message, "op");
  if (op == "input" || op == "attach") peer.may_be_dropped = false;
  if (op == "watch" || op == "status") prompts_.confirm();
  if (op == "watch") {
    peer.wants_progress = flag_of(message, "progress");
    // This ends a `start`, whose caller may then edit: not before the stage has its copy.
    if (!staging_.copying()) peer.channel->send(news("changed"));
    if (peer.wants_progress) progress_.on_watcher();
  } else if (op == "status") {
    peer.channel->send(news("answer"));
  } else if (op == "join") {
    events_.joined({text_of(message, "caller"), text_of(message, "request_id")});
  } else if (op == "stop") {
    const auto status =
        task::status_named(text_of(message, "status")).value_or(task::Status::Terminated);
    if (task::state_of(status) != task::State::Killed) return;
    ask_stop(status, text_of(message, "by"), text_of(message, "reason"));
    if (killer_.stuck()) peer.channel->send(news("stuck"));
  } else if (op == "signalled") {
    stop_for_prefix(text_of(message, "by"), text_of(message, "reason"));
  } else if (op == "hang_up") {
    capture_.hang_up(flag_of(message, "errors"));
  } else if (op == "shorten") {
    lifecycle_.shorten_declaration(text_of(message, "id"),
                                   os::awake_now() + Millis(number_of(message, "for_ms")));
    peer.channel->send(news("answer"));
  } else if (op == "seek") {
    seek(peer, text_of(message, "pattern"));
    peer.channel->send(news("answer"));
  } else if (op == "input") {
    const auto refused = take_input(message);
    auto answer = news("answer");
    if (!refused.empty()) answer["refused"] = refused;
    peer.channel->send(answer);
  } else if (op == "attach") {
    peer.attached = true;
  } else if (op == "resize" && terminal_) {
    terminal_->resize({static_cast<std::size_t>(number_of(message, "columns", 80)),
                       static_cast<std::size_t>(number_of(message, "rows", 24))});
  } else if (op == "declare") {
    declare(message);
    if (!outcome_) peer.channel->send(news("answer"));
  }
}

void Keeper::declare(const Json& message) {
  using Scope = task::ExpectedKill::Scope;
  tree_.collect();  // a declaration covers no exit that came before it
  apply(
      task::event::Declared{{.id = text_of(message, "id"),
                             .scope = flag_of(message, "any_end") ? Scope::AnyEnd : Scope::KillEnd,
                             .stop = stop_record(task::Status::Terminated, text_of(message, "by"),
                                                 text_of(message, "reason")),
                             .until = os::awake_now() + Millis(number_of(message, "for_ms"))}});
}

// The prefix stands where the shell would, so a declared kill that hits it has hit the run.
void Keeper::stop_for_prefix(std::string_view by, std::string_view reason) {
  tree_.collect();
  if (const auto& history = lifecycle_.history(); history.stop || history.exit) return;
  if (const auto declared = lifecycle_.declared_at(os::awake_now()))
    return ask_stop(task::Status::Terminated, declared->by, declared->reason);
  peers_.tell(&Peer::wants_output, {{"op", "undeclared"}});
  ask_stop(task::Status::Terminated, by, reason);
}

// The peer reads earlier lines from the log, up to the count in the answer.
void Keeper::seek(Peer& peer, const std::string& pattern) {
  peer.alive = std::make_shared<Peer*>(&peer);
  const auto compiled = output::Pattern::compile(pattern);
  if (!compiled) return;
  capture_.digest().watch(*compiled, [seeker = std::weak_ptr(peer.alive)](std::uint64_t number,
                                                                          std::string_view line) {
    if (const auto present = seeker.lock()) {
      (*present)->channel->send({{"op", "match"}, {"number", number}, {"line", clip(line, 2000)}});
    }
    return false;
  });
}

// Returns why not, or nothing.
std::string Keeper::take_input(const Json& message) {
  constexpr Millis interrupt_window{5000};
  if (launch_.contract.interactive == task::Interactive::No)
    return R"(it was not started with interactive "pipe" or "pty")";
  if (lifecycle_.phase() == task::Phase::Pending) return "it is still queued";
  if (!input_.is_open()) return "its input has been closed";
  if (input_.unread_bytes() > max_request_bytes)
    return "it has not read the 8 MiB that it was sent before";
  auto bytes = text_of(message, "bytes");
  // A typed Ctrl-C is a stop on purpose, should the command end by it.
  if (terminal_ && bytes.find('\x03') != std::string::npos) {
    apply(
        task::event::Declared{{.id = "keyboard",
                               .scope = task::ExpectedKill::Scope::KillEnd,
                               .stop = stop_record(task::Status::Terminated, text_of(message, "by"),
                                                   "Ctrl-C in its terminal"),
                               .until = os::awake_now() + interrupt_window}});
  }
  input_.write(std::move(bytes));
  if (flag_of(message, "eof")) input_.end();
  flag_of(message, "typing") ? prompts_.on_typing() : prompts_.on_answer();
  return {};
}

task::Stop Keeper::stop_record(task::Status status, std::string_view by,
                               std::string_view reason) const {
  constexpr std::size_t most_bytes = 1000;
  return {status, clip(by, most_bytes), clip(output::mask(reason, secrets_), most_bytes),
          os::wall_now()};
}

Json Keeper::news(const char* op) const {
  return {{"op", op},
          {"record", task::to_json(outcome_ ? *outcome_ : live_record(), task::Detail::Full)}};
}

}  // namespace palms::keeper
