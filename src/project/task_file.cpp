#include "project/task_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/json.hpp"
#include "base/text.hpp"
#include "config_edit/toml_editor.hpp"
#include "config_edit/toml_reader.hpp"
#include "task/values.hpp"

namespace palms::project {
namespace {

using config_edit::KeyPath;

constexpr std::size_t most_tasks = 256;

// It is typed in a shell, and becomes a part of a variable's name.
bool is_task_name(std::string_view name) {
  constexpr std::string_view allowed =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.:";
  return !name.empty() && name.size() <= 64 && !name.starts_with('-') &&
         name.find_first_not_of(allowed) == std::string_view::npos;
}

std::string bad_name(std::string_view name) {
  return fmt::format(R"("{}" is no name for a task; use up to 64 letters, digits and "_-.:")",
                     one_line(name, 80));
}

// Every error of a contract starts with its field, or quotes it as unknown.
KeyPath field_in(std::string_view message) {
  constexpr std::string_view unknown = "unknown field \"";
  const bool quoted = message.starts_with(unknown);
  if (quoted) message.remove_prefix(unknown.size());
  const auto keys = split(message.substr(0, message.find(quoted ? '"' : ' ')), '.');
  return {keys.begin(), keys.end()};
}

class TaskFileReader {
 public:
  explicit TaskFileReader(std::string text) : text_(std::move(text)) {}

  Result<Tasks> read() {
    const auto root = config_edit::read_toml(text_);
    PALMS_TRY(root);
    for (const auto& [key, value] : root->items()) {
      if (key != "tasks" || !value.is_object())
        return refuse({key},
                      fmt::format("\"{}\" does not belong here; each task is a table [tasks.NAME]",
                                  one_line(key, 80)));
    }
    for (const auto& [name, table] : member(*root, "tasks").items())
      PALMS_TRY(read_task(name, table));
    for (const auto& task : defined_) PALMS_TRY(place(task));
    return std::move(ordered_);
  }

 private:
  tl::unexpected<Error> refuse(const KeyPath& path, std::string_view cause) const {
    return fail(
        Errc::BadInput,
        fmt::format("{}: {}", config_edit::place_in(text_, config_edit::toml_offset(text_, path)),
                    cause));
  }

  tl::unexpected<Error> refuse_field(const std::string& name, std::string_view cause) const {
    auto path = field_in(cause);
    path.insert(path.begin(), {"tasks", name});
    return refuse(path, fmt::format("task {}: {}", name, cause));
  }

  Result<> read_task(const std::string& name, Json table) {
    if (!is_task_name(name)) return refuse({"tasks", name}, bad_name(name));
    if (defined_.size() == most_tasks)
      return refuse({"tasks", name}, fmt::format("there are over {} tasks", most_tasks));
    if (!table.is_object())
      return refuse({"tasks", name},
                    fmt::format("task {} must be a table with a script or a command", name));
    for (const std::string key : {"task_id", "replace", "request_id"}) {
      if (table.contains(key))
        return refuse_field(name, key +
                                      " does not belong in a task, which has its name and is "
                                      "replaced when it has changed");
    }
    const auto description =
        table.contains("description") ? task::read_text(table["description"]) : "";
    if (!description) return refuse_field(name, "description " + description.error().message);
    table.erase("description");
    table["task_id"] = name;
    auto contract = task::parse_contract(table);
    if (!contract) return refuse_field(name, contract.error().message);
    defined_.push_back({*description, std::move(*contract)});
    return {};
  }

  // After all that it needs.
  Result<> place(const Task& task) {
    if (find_task(ordered_, task.name()) != nullptr) return {};
    path_.push_back(task.name());
    for (const auto& name : task.contract.after) {
      const auto* needed = find_task(defined_, name);
      if (needed == nullptr)
        return refuse_field(task.name(), "after is wrong: " + no_such_task(defined_, name));
      if (const auto first = std::ranges::find(path_, name); first != path_.end())
        return refuse_field(task.name(), fmt::format("after makes a cycle: {} → {}",
                                                     fmt::join(first, path_.end(), " → "), name));
      PALMS_TRY(place(*needed));
    }
    path_.pop_back();
    ordered_.push_back(task);
    return {};
  }

  std::string text_;
  Tasks defined_;
  Tasks ordered_;
  std::vector<std::string> path_;  // from the task that is being placed to what it needs
};

Result<Task> read_process_type(std::string_view line, const Tasks& earlier) {
  const auto colon = line.find(':');
  if (colon == std::string_view::npos) return fail(Errc::BadInput, "a line must be NAME: COMMAND");
  const auto name = trim(line.substr(0, colon));
  const auto script = trim(line.substr(colon + 1));
  if (!is_task_name(name)) return fail(Errc::BadInput, bad_name(name));
  if (find_task(earlier, name) != nullptr)
    return fail(Errc::BadInput, fmt::format("{} is defined twice", name));
  if (earlier.size() == most_tasks)
    return fail(Errc::BadInput, fmt::format("there are over {} tasks", most_tasks));
  Json request{{"task_id", name}, {"script", script}};
  // By the format's convention, `release` runs once and `web` listens on $PORT.
  if (name != "release") request["exit_criteria"]["until_stopped"] = true;
  const bool uses_port = script.find("$PORT") != std::string_view::npos ||
                         script.find("${PORT") != std::string_view::npos;
  if (name == "web" || uses_port) request["port"] = "auto";
  return task::parse_contract(request).map(
      [](task::Contract contract) { return Task{"", std::move(contract)}; });
}

}  // namespace

Result<Tasks> parse_task_file(std::string_view bytes) {
  return decode_text(bytes).and_then(
      [](std::string text) { return TaskFileReader(std::move(text)).read(); });
}

Result<Tasks> parse_procfile(std::string_view bytes) {
  const auto text = decode_text(bytes);
  PALMS_TRY(text);
  Tasks tasks;
  std::size_t number = 0;
  for (const auto line : split(*text, '\n')) {
    ++number;
    if (trim(line).empty() || trim(line).starts_with('#')) continue;
    auto task = read_process_type(line, tasks);
    if (!task)
      return fail(Errc::BadInput, fmt::format("line {}: {}", number, task.error().message));
    tasks.push_back(std::move(*task));
  }
  return tasks;
}

const Task* find_task(const Tasks& tasks, std::string_view name) {
  const auto found = std::ranges::find(tasks, name, &Task::name);
  return found == tasks.end() ? nullptr : &*found;
}

std::string no_such_task(const Tasks& tasks, std::string_view name) {
  std::vector<std::string_view> names;
  names.reserve(tasks.size());
  for (const auto& task : tasks) names.emplace_back(task.name());
  const auto offer = names.empty()
                         ? "none is defined"
                         : "the tasks are " + clip(fmt::format("{}", fmt::join(names, ", ")), 300);
  return fmt::format("there is no task \"{}\"; {}", one_line(name, 80), offer);
}

}  // namespace palms::project
