// What callers and the daemon share: its folder, its messages, and a run's file of changes.
//
// An upgrade does not end the daemon, so a message's name and members never change their meaning.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_fwd.hpp"
#include "base/result.hpp"
#include "os/process.hpp"
#include "store/run_folder.hpp"
#include "task/record.hpp"

namespace palms::guard::daemon {

// Raised when a daemon of the version before can no longer do its job.
constexpr std::int64_t protocol_version = 2;

struct Request {
  enum class Kind {
    Watch,    // the run in the workspace
    CatchUp,  // with the end of the run
    Status,
    Stop,
    DropBaselines,  // of the workspaces without a run, since their copies have been removed
    Unknown,
  };

  Kind kind = Kind::Unknown;
  std::string run_id;
  std::string workspace;
};

struct Status {
  struct Workspace {
    std::string path;
    bool ready = false;  // its baseline has been taken
    std::uint64_t files = 0;
    std::uint64_t folders = 0;
    std::uint64_t runs = 0;
  };

  std::int64_t pid = 0;
  std::string started;
  std::vector<Workspace> workspaces;
};

struct Reply {
  enum class Kind {
    Working,   // on catching up; CaughtUp follows
    CaughtUp,  // with `changes`
    UnknownRun,
    Status,
    UnknownRequest,
  };

  Kind kind = Kind::UnknownRequest;
  std::string run_id;
  task::PathList changes;
  Status status;
  std::int64_t version = protocol_version;
};

Json to_json(const Request& request);
Json to_json(const Reply& reply);
Json to_json(const Status::Workspace& workspace);
Request request_from(const Json& json);
Reply reply_from(const Json& json);

// The places of the files that the daemon inherits.
enum class Passed : std::size_t { Lock, Endpoint };

// It holds the lock, the endpoint and the identity.
std::string folder_in(const store::Home& home);
std::string lock_in(const store::Home& home);

// For stopping a daemon that cannot answer. It is that of the last one to start since this boot.
void store_identity(const store::Home& home, os::ProcessId id);
std::optional<os::ProcessId> stored_identity(const store::Home& home);

constexpr std::size_t most_listed_changes = 20;
constexpr std::string_view absence_warning =
    "the write guard's daemon was not watching for all of this run, so the journal has a gap: "
    "edits made without hooks are not covered, and changed_files may be incomplete";

// A run that the daemon watches has a file of changes, which is empty until they are known. Its
// date is the run's start, by the clock that dates the workspace's files.
using FileTime = std::chrono::sys_time<std::chrono::nanoseconds>;
Result<> expect_changes(const store::RunFolder& run);
std::optional<FileTime> changes_expected_since(const store::RunFolder& run);
Result<> store_changes(const store::RunFolder& run, const task::PathList& changes);

struct StoredChanges {
  bool expected = false;
  task::PathList list;
};
StoredChanges stored_changes(const store::RunFolder& run);

}  // namespace palms::guard::daemon
