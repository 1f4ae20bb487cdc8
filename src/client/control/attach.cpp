#include "client/control/attach.hpp"

#include <fmt/format.h>

#include <utility>

#include "client/query/present.hpp"
#include "os/system.hpp"
#include "runner/local/remaining_tree.hpp"
#include "store/remote_run.hpp"

namespace palms::client {
namespace {

constexpr Millis longest_attach_answer{5000};
constexpr std::uint64_t replayed_bytes = std::uint64_t{256} << 10;

}  // namespace

Result<std::unique_ptr<Attachment>> Attachment::open(Session& session, const std::string& id) {
  const auto run = find_run(session, id);
  if (!run) return fail(run.error());
  const auto& run_id = run->row.run_id;
  const auto refuse = [&](Errc code, const std::string& why) {
    return fail(code, fmt::format("cannot attach to run {}: {}", run_id, why));
  };
  const auto ended = fmt::format("it has ended; `palms log {}` prints its output", run_id);
  if (!run->folder().is_live()) return refuse(Errc::BadInput, ended);
  const auto mode = run->folder().manifest().value_or(store::Manifest()).contract.interactive;
  if (mode == task::Interactive::No) {
    return refuse(Errc::BadInput,
                  fmt::format("it takes no input. Watch it with `palms log {} --follow`, or start "
                              "it with --interactive pty",
                              run_id));
  }
  if (os::variable(std::string(runner::run_id_variable).c_str()) == run_id)
    return refuse(Errc::BadInput, "this is its own terminal; attach from another");

  auto attachment = std::make_unique<Attachment>(session, *run, mode == task::Interactive::Pty);
  if (!run_until(session.loop(), longest_attach_answer,
                 [&] { return attachment->link_.answered(); }))
    return refuse(Errc::Internal, "its keeper does not answer");
  if (!attachment->logged_bytes_) return refuse(Errc::BadInput, ended);
  return attachment;
}

Attachment::Attachment(Session& session, const Run& run, bool has_terminal)
    : session_(session), link_(session.loop(), run), has_terminal_(has_terminal) {
  link_.on_reply = [this](const protocol::Reply& reply) { take(reply); };
  link_.send(request::Attach{});
  link_.send(request::Status{});
}

task::Record Attachment::record() const {
  return present(session_, link_.run(), record_of(link_));
}

Recent Attachment::recent() const {
  if (store::is_remote_run(link_.run().folder().path()))
    return recent_remote_output(link_.run(), replayed_bytes, logged_bytes_.value_or(0));
  return recent_output(link_.run().folder(), replayed_bytes, logged_bytes_);
}

void Attachment::listen(Handlers handlers) {
  handlers_ = std::move(handlers);
  handlers_.on_output(std::exchange(early_output_, {}));
}

// Output from before the first answer is in the log, so between them nothing shows twice.
void Attachment::take(const protocol::Reply& reply) {
  const auto* answer = std::get_if<protocol::reply::Answer>(&reply);
  const auto* output = std::get_if<protocol::reply::Output>(&reply);
  if (answer != nullptr && !logged_bytes_) {
    logged_bytes_ = answer->record.log.bytes;
  } else if (answer != nullptr && !answer->refused.empty() && handlers_.on_refused) {
    handlers_.on_refused(answer->refused);
  } else if (output != nullptr && handlers_.on_output) {
    handlers_.on_output(output->bytes);
  } else if (output != nullptr && logged_bytes_) {
    early_output_ += output->bytes;
  } else if (std::holds_alternative<protocol::reply::Changed>(reply) && size_) {
    resize(*size_);  // a run that was queued had no terminal yet
  }
}

void Attachment::type(std::string_view bytes, bool eof) {
  const bool typing = has_terminal_ && !bytes.ends_with('\r');
  link_.send_once(request::Input{std::string(bytes), eof, typing, session_.author()});
}

void Attachment::resize(os::TerminalSize size) {
  size_ = size;
  link_.send_once(request::Resize{static_cast<std::int64_t>(size.columns),
                                  static_cast<std::int64_t>(size.rows)});
}

}  // namespace palms::client
