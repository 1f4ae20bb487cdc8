// A project's tasks, from the text of its palms.toml or its Procfile. Reading them runs nothing.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "task/contract.hpp"

namespace palms::project {

constexpr std::size_t max_task_file_bytes = std::size_t{1} << 20;

struct Task {
  std::string description;
  task::Contract contract;  // its `task_id` is the task's name

  const std::string& name() const { return contract.task_id; }
  bool is_server() const { return contract.exit_criteria.until_stopped; }
};

// Each comes after those that it needs.
using Tasks = std::vector<Task>;

// Each takes the file's bytes. An error starts with the line.
Result<Tasks> parse_task_file(std::string_view bytes);
Result<Tasks> parse_procfile(std::string_view bytes);

// Null when there is none of that name.
const Task* find_task(const Tasks& tasks, std::string_view name);
// Says so, and offers the names that there are.
std::string no_such_task(const Tasks& tasks, std::string_view name);

}  // namespace palms::project
