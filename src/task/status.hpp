// What a run is doing, or how it ended.
#pragma once

#include <optional>
#include <string_view>

namespace palms::task {

enum class State { Pending, Running, Done, Failed, Killed };

enum class Status {
  Queued,
  Running,
  Ready,
  Success,
  Failure,
  Signaled,
  Crashed,
  StartError,
  Skipped,
  Lost,
  Terminated,
  Timeout,
  Superseded,
  OutOfMemory,
};

State state_of(Status status);
bool has_ended(Status status);

// As in JSON: "DONE", "START_ERROR".
std::string_view name_of(State state);
std::string_view name_of(Status status);
std::optional<Status> status_named(std::string_view name);

}  // namespace palms::task
