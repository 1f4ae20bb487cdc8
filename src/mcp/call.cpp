#include "mcp/call.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <limits>
#include <utility>

#include "client/identity/conversation.hpp"
#include "os/system.hpp"
#include "task/values.hpp"

namespace palms::mcp {
namespace {

constexpr Millis first_beat{1000};
constexpr Millis beat_interval{10000};

// Who is calling, and from where.
client::SessionOptions session_options(const Request& request) {
  const auto thread = text_of(member(request.params, "_meta"), "threadId");
  return {.dialect = client::Dialect::Mcp,
          .caller = client::is_plain_id(thread) ? thread : "",
          .client_name = request.peer.name.empty() ? "an MCP client" : request.peer.name};
}

// A server sees neither the agent's true folder nor which subagent calls. The hook before did.
bool follow_announcement(client::Session& session, const Request& request) {
  if (request.method != "tools/call") return false;
  const auto state = session.state();
  if (!state) return false;
  const auto& meta = member(request.params, "_meta");
  client::CallKey mark{.id = text_of(meta, "claudecode/toolUseId")};
  if (mark.id.empty()) {
    mark = {text_of(meta, "callId"), client::digest_of_call(text_of(request.params, "name"),
                                                            member(request.params, "arguments"))};
  }
  auto origin = client::take_tool_call(**state, mark);
  if (origin) session.act_for(std::move(origin->caller), std::move(origin->folder));
  return origin.has_value();
}

std::optional<Millis> configured_limit() {
  const auto limit = task::read_duration(os::variable("PALMS_CALL_LIMIT_MS"), 1,
                                         std::numeric_limits<std::int64_t>::max() >> 16);
  return limit ? std::optional(*limit) : std::nullopt;
}

}  // namespace

Call::Call(const Request& request, Roots& roots, Send notify)
    : request_(request),
      notify_(std::move(notify)),
      progress_token_(member(member(request.params, "_meta"), "progressToken")),
      wait_limit_(wait_limit_of(request.peer.name, is_id(progress_token_), configured_limit())),
      session_(session_options(request)),
      heartbeat_timer_(session_.loop()),
      began_(os::awake_now()) {
  if (!follow_announcement(session_, request)) {
    auto folder = roots.folder_for(request.peer);
    folder_doubt_ = std::move(folder.doubt);
    session_.act_for(session_options(request).caller, std::move(folder.path));
  }
  if (is_id(progress_token_)) heartbeat_timer_.start(first_beat, [this] { heartbeat(); });
}

Result<> Call::require_known_folder() const {
  if (folder_doubt_.empty()) return {};
  return fail(Errc::BadInput, fmt::format("nothing was run, since {}; give cwd as an absolute path",
                                          folder_doubt_));
}

client::WaitOptions Call::wait_options(std::optional<Millis> asked) {
  client::WaitOptions options{.timeout = wait_time(asked), .until_notice = true};
  if (is_id(progress_token_)) {
    options.on_progress = [this](const client::Progress& progress) {
      if (!progress.text.empty()) report(progress.text);
    };
  }
  return options;
}

void Call::report(const std::string& message) {
  notify_(notification_of(
      "notifications/progress",
      {{"progressToken", progress_token_}, {"progress", ++reports_}, {"message", message}}));
}

// It holds no output: that is sent only where the contract asks for it.
void Call::heartbeat() {
  report("waiting for " + describe_duration(os::awake_now() - began_));
  if (wait_limit_.needs_heartbeat) heartbeat_timer_.start(beat_interval, [this] { heartbeat(); });
}

}  // namespace palms::mcp
