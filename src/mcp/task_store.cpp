#include "mcp/task_store.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/text.hpp"
#include "os/fs.hpp"
#include "store/index/state.hpp"
#include "store/run_folder.hpp"

namespace palms::mcp {
namespace {

constexpr int max_tasks_per_run = 1000;
constexpr std::size_t max_task_id_bytes = 64;
constexpr std::size_t max_task_file_bytes = std::size_t{8} << 20;

std::string numbered_id(const std::string& run_id, int number) {
  return number == 1 ? run_id : fmt::format("{}.{}", run_id, number);
}

// An id becomes part of a path.
bool has_safe_id(const Task& task) {
  return store::is_run_id(task.run_id) && task.id.size() <= max_task_id_bytes &&
         task.id.find_first_not_of(".0123456789", task.run_id.size()) == std::string::npos;
}

Result<std::string> task_file(client::Session& session, const Task& task, std::string_view part) {
  return session.state().map([&](const store::State* state) {
    return fmt::format("{}/task-{}-{}.json", store::RunFolder(state->home(), task.run_id).path(),
                       task.id, part);
  });
}

Result<Json> read_part(client::Session& session, const Task& task, std::string_view part) {
  return task_file(session, task, part)
      .and_then([](const std::string& path) { return os::read_file(path, max_task_file_bytes); })
      .and_then([](const std::string& text) { return parse_json(text); });
}

Result<> publish_part(client::Session& session, const Task& task, std::string_view part,
                      const Json& json) {
  return task_file(session, task, part).and_then([&](const std::string& path) {
    return os::publish_file(path, dump_json(json));
  });
}

void read_end(client::Session& session, Task& task) {
  const auto json = read_part(session, task, "end");
  if (!json) return;
  TaskEnd end{.cancelled = flag_of(*json, "cancelled"),
              .at = parse_iso_time(text_of(*json, "at")).value_or(task.created_at),
              .body = member(*json, "body")};
  for (const auto& receipt : member(*json, "receipts")) {
    end.receipts.push_back({.run_id = task.run_id,
                            .end = flag_of(receipt, "end"),
                            .notices = number_of(receipt, "notices"),
                            .conflicts = number_of(receipt, "conflicts")});
  }
  task.end = std::move(end);
}

}  // namespace

Result<> create_task(client::Session& session, Task& task) {
  Json json{{"created_at", iso_time(task.created_at)},
            {"until_ready", task.until_ready},
            {"attached", task.attached}};
  if (task.deadline) json["deadline"] = iso_time(*task.deadline);
  for (int number = 1; number <= max_tasks_per_run; ++number) {
    task.id = numbered_id(task.run_id, number);
    auto published = publish_part(session, task, "call", json);
    if (published || published.error().code != Errc::Exists) return published;
  }
  return fail(Errc::NoSpace, fmt::format("the run has {} tasks already", max_tasks_per_run));
}

Result<Task> load_task(client::Session& session, const std::string& id) {
  const auto unknown = [&] {
    return fail(Errc::NotFound, fmt::format(R"(no task "{}"; the tool list_tasks shows the runs)",
                                            one_line(id, max_task_id_bytes)));
  };
  Task task{.id = id, .run_id = id.substr(0, id.find('.'))};
  if (!has_safe_id(task)) return unknown();
  const auto json = read_part(session, task, "call");
  if (!json) return json.error().code == Errc::NotFound ? unknown() : fail(json.error());
  task.created_at = parse_iso_time(text_of(*json, "created_at")).value_or(WallTime());
  task.until_ready = flag_of(*json, "until_ready");
  task.attached = flag_of(*json, "attached");
  task.deadline = parse_iso_time(text_of(*json, "deadline"));
  read_end(session, task);
  return task;
}

std::vector<Task> tasks_of_run(client::Session& session, const std::string& run_id) {
  std::vector<Task> tasks;
  for (int number = 1; auto task = load_task(session, numbered_id(run_id, number)); ++number) {
    tasks.push_back(std::move(*task));
  }
  return tasks;
}

void end_task(client::Session& session, Task& task, TaskEnd end) {
  Json json{{"cancelled", end.cancelled}, {"at", iso_time(end.at)}, {"body", end.body}};
  for (const auto& receipt : end.receipts) {
    json["receipts"].push_back(
        {{"end", receipt.end}, {"notices", receipt.notices}, {"conflicts", receipt.conflicts}});
  }
  task.end = std::move(end);
  // On a full disk this end is still reported, and a later request works it out again.
  if (!publish_part(session, task, "end", json)) read_end(session, task);
}

}  // namespace palms::mcp
