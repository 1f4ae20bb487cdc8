// Any palms.toml or Procfile is either refused with a reason, or gives tasks in an order that
// works.
#include "project/task_file.hpp"

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>

#include "base/json.hpp"
#include "require.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace palms;
  for (const auto parse : {project::parse_task_file, project::parse_procfile}) {
    const auto tasks = parse({reinterpret_cast<const char*>(data), size});
    if (!tasks) {
      require(!tasks.error().message.empty(), "a refusal has a reason");
      continue;
    }
    std::set<std::string> earlier;
    for (const auto& task : *tasks) {
      for (const auto& name : task.contract.after)
        require(earlier.contains(name), "a task comes after those that it needs");
      require(earlier.insert(task.name()).second, "a name is given once");
      require(task::parse_contract(to_json(task.contract)).has_value(), "a task is a contract");
    }
  }
  return 0;
}
