// What callers and the daemon share: its folder, its messages, and a run's file of changes.
//
// To the daemon:   watch {run_id, workspace}, catch_up {run_id}, status, stop
// From the daemon: working {run_id}, then caught_up {run_id, changes} or unknown {run_id};
//                  status {pid, started, workspaces: [{path, ready, files, folders, runs}]}
#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "base/json_fwd.hpp"
#include "base/result.hpp"
#include "os/process.hpp"
#include "store/run_folder.hpp"
#include "task/record.hpp"

namespace palms::guard::daemon {

// The places of the files that the daemon inherits.
enum class Passed : std::size_t { Lock, Endpoint };

// It holds the lock, the endpoint and the baseline's copies.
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

Json changes_to_json(const task::PathList& changes);
task::PathList changes_from(const Json& json);

}  // namespace palms::guard::daemon
