#include "task/status.hpp"

#include <algorithm>
#include <array>

namespace palms::task {
namespace {

struct StatusRow {
  std::string_view name;
  State state;
};

// In the order of the enumerators.
constexpr std::array<StatusRow, 14> status_rows{{
    {"QUEUED", State::Pending},
    {"RUNNING", State::Running},
    {"READY", State::Running},
    {"SUCCESS", State::Done},
    {"FAILURE", State::Failed},
    {"SIGNALED", State::Failed},
    {"CRASHED", State::Failed},
    {"START_ERROR", State::Failed},
    {"SKIPPED", State::Failed},
    {"LOST", State::Failed},
    {"TERMINATED", State::Killed},
    {"TIMEOUT", State::Killed},
    {"SUPERSEDED", State::Killed},
    {"OUT_OF_MEMORY", State::Killed},
}};

constexpr std::array<std::string_view, 5> state_names{"PENDING", "RUNNING", "DONE", "FAILED",
                                                      "KILLED"};

}  // namespace

State state_of(Status status) {
  return status_rows.at(static_cast<std::size_t>(status)).state;
}

bool has_ended(Status status) {
  return state_of(status) != State::Pending && state_of(status) != State::Running;
}

std::string_view name_of(State state) {
  return state_names.at(static_cast<std::size_t>(state));
}

std::string_view name_of(Status status) {
  return status_rows.at(static_cast<std::size_t>(status)).name;
}

std::optional<Status> status_named(std::string_view name) {
  const auto* row = std::ranges::find(status_rows, name, &StatusRow::name);
  if (row == status_rows.end()) return std::nullopt;
  return static_cast<Status>(row - status_rows.begin());
}

}  // namespace palms::task
