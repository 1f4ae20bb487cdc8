#include "guard/daemon/protocol.hpp"

#include <algorithm>
#include <array>

#include "base/json.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"

namespace palms::guard::daemon {
namespace {

// In the order of the kinds. The last stands for every other name too.
constexpr std::array<std::string_view, 6> daemon_request_names{"watch", "catch_up",       "status",
                                                               "stop",  "drop_baselines", ""};
constexpr std::array<std::string_view, 5> daemon_reply_names{"working", "caught_up", "unknown",
                                                             "status", "unknown_request"};

template <typename Kind>
Kind kind_in(const Json& json, const auto& names) {
  return static_cast<Kind>(std::find(names.begin(), names.end() - 1, text_of(json, "op")) -
                           names.begin());
}

Json changes_to_json(const task::PathList& changes) {
  return {{"count", changes.count}, {"paths", changes.paths}};
}

task::PathList changes_from(const Json& json) {
  return {static_cast<std::uint64_t>(number_of(json, "count")), texts_of(json, "paths")};
}

std::string changes_path(const store::RunFolder& run) {
  return os::join(run.path(), "changes.json");
}

std::string identity_path(const store::Home& home) {
  return os::join(folder_in(home), "identity.json");
}

}  // namespace

Json to_json(const Request& request) {
  return {{"op", daemon_request_names.at(static_cast<std::size_t>(request.kind))},
          {"run_id", request.run_id},
          {"workspace", request.workspace}};
}

Json to_json(const Reply& reply) {
  auto workspaces = Json::array();
  for (const auto& workspace : reply.status.workspaces) workspaces.push_back(to_json(workspace));
  return {{"op", daemon_reply_names.at(static_cast<std::size_t>(reply.kind))},
          {"run_id", reply.run_id},
          {"changes", changes_to_json(reply.changes)},
          {"pid", reply.status.pid},
          {"started", reply.status.started},
          {"workspaces", std::move(workspaces)},
          {"version", reply.version}};
}

Json to_json(const Status::Workspace& workspace) {
  return {{"path", workspace.path},
          {"ready", workspace.ready},
          {"files", workspace.files},
          {"folders", workspace.folders},
          {"runs", workspace.runs}};
}

Request request_from(const Json& json) {
  return {kind_in<Request::Kind>(json, daemon_request_names), text_of(json, "run_id"),
          text_of(json, "workspace")};
}

Reply reply_from(const Json& json) {
  Reply reply{kind_in<Reply::Kind>(json, daemon_reply_names),
              text_of(json, "run_id"),
              changes_from(member(json, "changes")),
              {number_of(json, "pid"), text_of(json, "started")},
              number_of(json, "version", 1)};
  for (const auto& listed : member(json, "workspaces")) {
    const auto count = [&](const char* key) {
      return static_cast<std::uint64_t>(number_of(listed, key));
    };
    reply.status.workspaces.push_back({text_of(listed, "path"), flag_of(listed, "ready"),
                                       count("files"), count("folders"), count("runs")});
  }
  return reply;
}

std::string folder_in(const store::Home& home) {
  return os::join(home.state, "daemon");
}

std::string lock_in(const store::Home& home) {
  return os::join(folder_in(home), "lock");
}

void store_identity(const store::Home& home, os::ProcessId id) {
  const Json identity{{"pid", id.pid}, {"started", id.started}, {"realm", os::pid_scope()}};
  (void)os::write_file(identity_path(home), dump_json(identity) + "\n");
}

std::optional<os::ProcessId> stored_identity(const store::Home& home) {
  const auto text = os::read_file(identity_path(home), 4096).value_or("");
  const auto identity = parse_json(text).value_or(Json());
  if (number_of(identity, "pid") <= 0 || text_of(identity, "realm") != os::pid_scope())
    return std::nullopt;
  return os::ProcessId{number_of(identity, "pid"),
                       static_cast<std::uint64_t>(number_of(identity, "started"))};
}

// Files are dated by a clock that ticks every few milliseconds. But since Linux 6.13 a file that
// is changed right after it was looked at gets an exact date, and no later change an earlier one.
Result<> expect_changes(const store::RunFolder& run) {
  const auto file = os::File::open(changes_path(run), os::File::Mode::CreateNew);
  if (!file) return fail(file.error());
  return file->size().and_then([&](std::uint64_t size) { return file->truncate(size); });
}

std::optional<FileTime> changes_expected_since(const store::RunFolder& run) {
  const auto info = os::info_of(changes_path(run));
  if (!info || info->size > 0) return std::nullopt;
  return info->modified;
}

// In place, which is cheap enough for every run: a reader takes a part of it for none.
Result<> store_changes(const store::RunFolder& run, const task::PathList& changes) {
  const auto file = os::File::open(changes_path(run), os::File::Mode::Update);
  if (!file) return fail(file.error());
  return file->write(dump_json(changes_to_json(changes)) + "\n");
}

StoredChanges stored_changes(const store::RunFolder& run) {
  const auto text = os::read_file(changes_path(run), std::size_t{1} << 20);
  if (!text) return {};
  const auto end = text->find('\n');
  if (end == std::string::npos) return {.expected = true};
  return {.list = changes_from(parse_json(text->substr(0, end)).value_or(Json()))};
}

}  // namespace palms::guard::daemon
