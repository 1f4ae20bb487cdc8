#include "client/control/send.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "base/json.hpp"
#include "base/text.hpp"
#include "client/query/line_reader.hpp"
#include "client/wait/link.hpp"
#include "client/wait/pending.hpp"
#include "client/wait/run_waiter.hpp"
#include "os/system.hpp"
#include "task/keys.hpp"

namespace palms::client {
namespace {

constexpr Millis longest_input_answer{5000};
constexpr Millis usual_send_timeout{10000};
// With no prompt in sight, this long without output ends the answer.
constexpr Millis answer_pause{1500};

Result<request::Input> input_message(const SendOptions& options, bool terminal) {
  auto bytes = options.text.value_or("");
  if (options.text && options.newline && options.keys.empty()) bytes += terminal ? '\r' : '\n';
  bool eof = options.eof;
  for (const auto& name : options.keys) {
    const auto key = task::key_bytes(name);
    if (!key) return fail(key.error());
    if (terminal || *key == "\t") {
      bytes += *key;
    } else if (*key == "\r") {
      bytes += '\n';
    } else if (*key == "\x04") {
      eof = true;
    } else {
      return fail(
          Errc::BadInput,
          fmt::format(
              R"(the key {} needs a terminal, and this run has a pipe; stop it, or start it with interactive "pty")",
              one_line(name, 20)));
    }
  }
  if (bytes.empty() && !eof)
    return fail(Errc::BadInput, "there is nothing to send; give text, a key or eof");
  if (bytes.size() > max_request_bytes)
    return fail(Errc::BadInput, "the input is over the limit of 8 MiB");
  return request::Input{.bytes = std::move(bytes), .eof = eof};
}

// The last lines from `first` on that fit, in the form of a record's output.
std::string lines_from(const Run& run, std::uint64_t first, std::size_t max_bytes) {
  constexpr std::size_t room_for_mark = 4;
  std::deque<std::string> kept;
  std::size_t bytes = 0;
  bool cut = false;
  const auto reader = LineReader::of(run, {.first = first}, [&](const store::LogLine& line) {
    if (line.kind == store::LogLine::Kind::Gap) return true;
    bytes += kept.emplace_back(clip(fmt::format("{}: {}", line.number, line.text), max_bytes / 2))
                 .size() +
             1;
    for (; bytes + room_for_mark > max_bytes && !kept.empty(); kept.pop_front(), cut = true)
      bytes -= kept.front().size() + 1;
    return true;
  });
  (void)reader->read(LastLine::Open);
  if (cut) kept.emplace_front("…");
  return clip(fmt::format("{}", fmt::join(kept, "\n")), max_bytes);
}

// What the keeper has said since the input.
struct Answering {
  std::optional<std::uint64_t> lines_before;
  std::string refused;
  bool prompted = false;
  bool printed = false;

  void take(const protocol::Reply& reply) {
    const auto* notice = std::get_if<protocol::reply::Notice>(&reply);
    if (lines_before) {
      printed = printed || std::holds_alternative<protocol::reply::Progress>(reply);
      prompted = prompted || (notice != nullptr && notice->kind == task::Notice::Kind::Prompt);
    } else if (const auto* answer = std::get_if<protocol::reply::Answer>(&reply)) {
      lines_before = answer->record.log.lines;
      refused = answer->refused;
    }
  }
};

void await_answer(Session& session, const Link& link, Answering& answering, Millis timeout) {
  const auto until = os::awake_now() + timeout;
  const auto over = [&] { return link.over() || answering.prompted || session.wait_ended(); };
  do {
    answering.printed = false;
    run_until(session.loop(), std::clamp(until - os::awake_now(), Millis(0), answer_pause),
              [&] { return over() || answering.printed; });
  } while (answering.printed && !over() && os::awake_now() < until);
}

}  // namespace

Result<Reply> send(Session& session, const std::string& id, const SendOptions& options) {
  const auto run = find_run(session, id);
  if (!run) return fail(run.error());
  const auto contract = run->folder().manifest().value_or(store::Manifest()).contract;
  const auto refuse = [&](Errc code, std::string_view why) {
    return fail(code, fmt::format("run {} takes no input: {}", run->row.run_id, why));
  };
  auto message = input_message(options, contract.interactive != task::Interactive::Pipe);
  if (!message) return fail(message.error());
  message->by = session.author();

  // News of the end can overtake another machine's answer.
  const bool may_be_overtaken = !contract.host.empty() && run->folder().is_live();
  Link link(session.loop(), *run);
  Answering answering;
  link.on_reply = [&](const protocol::Reply& reply) { answering.take(reply); };
  link.send(*message);
  link.send(request::Watch{.progress = true});
  if (!run_until(session.loop(), longest_input_answer, [&] { return link.answered(); })) {
    return fail(Errc::Internal,
                fmt::format("the keeper of run {} does not answer; the input may yet arrive",
                            run->row.run_id));
  }
  if (!answering.lines_before && may_be_overtaken) {
    return fail(Errc::BadInput,
                fmt::format("run {} ended as the input was sent; its log shows whether it took it",
                            run->row.run_id));
  }
  if (!answering.lines_before) return refuse(Errc::BadInput, "it has ended");
  if (!answering.refused.empty()) return refuse(Errc::BadInput, answering.refused);

  await_answer(session, link, answering, options.timeout.value_or(usual_send_timeout));
  refresh(session.loop(), {&link});
  if (link.vanished()) return fail(no_such_run(session, id));
  auto record = record_of(link);
  Reply reply;
  if (!record.ended()) {
    record.output = lines_from(*run, *answering.lines_before + 1,
                               static_cast<std::size_t>(contract.output_policy.max_bytes));
    // The record tells the new prompt, so that is no notice.
    add_live_notices(session, reply, {*run});
    std::erase_if(reply.notices, [&](const auto& notice) {
      return notice.kind == task::Notice::Kind::Prompt && notice.run.prompt == record.prompt;
    });
  }
  add_record(session, reply, *run, std::move(record));
  return reply;
}

}  // namespace palms::client
