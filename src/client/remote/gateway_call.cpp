#include "client/remote/gateway_call.hpp"

#include <fmt/format.h>

#include <functional>
#include <limits>
#include <utility>

#include "client/identity/caller.hpp"
#include "os/endpoint.hpp"
#include "os/system.hpp"
#include "store/remote_run.hpp"

namespace palms::client {
namespace {

using protocol::HostMessage;

constexpr Millis longest_gateway_start{10000};
constexpr Millis longest_gateway_answer = std::chrono::minutes(5);
constexpr Millis gateway_start_retry{2};

// Empty when the gateway has gone without an answer.
std::optional<Result<Json>> ask_once(os::File socket, const HostMessage& question, Millis limit) {
  os::Loop loop;
  protocol::Channel channel(loop, std::move(socket));
  std::optional<Result<Json>> answer;
  bool closed = false;
  channel.listen(
      [&](const Json& json) {
        if (const auto message = protocol::host_message_from(json)) answer = result_in(*message);
      },
      [&] { closed = true; });
  channel.send(to_json(question));
  if (!run_until(loop, limit, [&] { return answer || closed; }))
    return fail(Errc::Internal, "its gateway does not answer, and may be suspended");
  return answer;
}

// A gateway may leave, for lack of work, just as the question comes.
Result<Json> ask_gateway(const store::HostFolder& folder, HostMessage question, Millis limit,
                         const std::function<bool()>& was_taken = {}) {
  for (const auto& [name, value] : os::environment()) question.body["environment"][name] = value;
  const auto deadline = os::awake_now() + longest_gateway_start;
  for (bool first = true; os::awake_now() < deadline; first = false) {
    if (auto socket = os::connect_endpoint(folder.path())) {
      if (auto answer = ask_once(std::move(*socket), question, limit)) return std::move(*answer);
      if (was_taken && was_taken()) return Json();
    }
    if (!first) os::pause_for(gateway_start_retry);
    PALMS_TRY(folder.start_gateway());
  }
  return fail(Errc::Internal, "its gateway does not start");
}

}  // namespace

Result<std::unique_ptr<Link>> launch_on_host(os::Loop& loop, protocol::Launch launch,
                                             store::RunRow row) {
  Run run{launch.home, std::move(row)};
  const auto& host = launch.contract.host;
  // The far machine cannot know which parts of the contract are secrets here. It gets no others.
  const auto sent = pack(task::to_json(launch.contract));
  launch.secrets = store::secrets_of(launch.contract);
  std::erase_if(launch.secrets,
                [&](const std::string& secret) { return sent.find(secret) == std::string::npos; });
  auto body = to_json(launch);
  if (launch.contract.lifetime == task::Lifetime::Caller)
    body["owner"] = process_key(os::own_process().id);
  const auto was_taken = [&] { return store::is_remote_run(run.folder().path()); };
  const auto taken =
      ask_gateway({run.home, host}, {.kind = HostMessage::Kind::Start, .body = std::move(body)},
                  longest_gateway_start, was_taken);
  // Without its folder, a gateway that comes to the launch later cannot take it.
  if (!taken && !was_taken() && run.folder().remove())
    return fail(Errc::BadInput,
                fmt::format("nothing was run on {}: {}", host, taken.error().message));
  auto link = std::make_unique<Link>(loop, std::move(run));
  link->send(request::Watch{});
  return link;
}

Result<Json> ask_host(const Run& run, HostMessage::Kind kind, Json body) {
  const auto remote = store::read_remote_run(run.folder().path());
  if (!remote)
    return fail(Errc::Damaged, fmt::format("run {} has no record of its host", run.row.run_id));
  return ask_gateway({run.home, remote->host},
                     {.kind = kind, .run_id = remote->far_id, .body = std::move(body)},
                     longest_gateway_answer)
      .map_error([&](const Error& error) {
        return Error{error.code, fmt::format("run {} is on {}, and {}", run.row.run_id,
                                             remote->host, error.message)};
      });
}

void try_to_reach(const Run& run) {
  const auto folder = run.folder();
  const auto remote = store::read_remote_run(folder.path());
  if (!remote || !remote->record.unreachable || !folder.is_live()) return;
  (void)ask_gateway({run.home, remote->host}, {.kind = HostMessage::Kind::Connect}, Millis(1000));
}

Result<> reach_host(const Run& run) {
  const auto folder = run.folder();
  const auto remote = store::read_remote_run(folder.path());
  if (!remote || !remote->record.unreachable || !folder.is_live()) return {};
  // Any answer will do, and there is no output that far into a log.
  const auto answer = ask_host(run, HostMessage::Kind::ReadLog,
                               {{"offset", std::numeric_limits<std::int64_t>::max()}});
  if (answer || answer.error().code == Errc::NotFound) return {};
  return fail(answer.error());
}

}  // namespace palms::client
