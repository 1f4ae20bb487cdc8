// A go-between starts the new process and exits. Agent clients end a call with `taskkill /T`, which
// follows parent pids, and that chain is then broken.
#include "os/detach.hpp"

#include <cstdlib>

#include "os/process.hpp"
#include "os/windows/create_process.hpp"

namespace palms::os {
namespace {

constexpr std::string_view go_between_role = "palms-go-between";
constexpr int first_passed = 3;
constexpr std::size_t runtime_descriptors = 2048;

}  // namespace

Result<> start_detached(const std::vector<std::string>& arguments,
                        const std::vector<const File*>& passed, const Environment* environment) {
  std::vector<std::string> orders{std::string(go_between_role), std::to_string(passed.size())};
  orders.insert(orders.end(), arguments.begin(), arguments.end());
  const auto between = start_self(orders, passed, environment);
  if (!between) return fail(between.error());
  WaitForSingleObject(between->process.get(), INFINITE);
  if (exit_code_of(between->process) == 0) return {};
  return fail(Errc::Internal, "cannot start " + arguments.front());
}

std::optional<int> play_go_between(std::span<const std::string> arguments) {
  if (arguments.size() < 3 || arguments[0] != go_between_role) return std::nullopt;
  std::vector<File> files(std::strtoul(arguments[1].c_str(), nullptr, 10) % runtime_descriptors);
  std::vector<const File*> passed;
  passed.reserve(files.size());
  for (auto& file : files) passed.push_back(&(file = take_passed(passed.size())));
  return start_self({arguments.begin() + 2, arguments.end()}, passed) ? 0 : 1;
}

File take_passed(std::size_t index) {
  const int descriptor = first_passed + static_cast<int>(index);
  HANDLE handle = uv_get_osfhandle(descriptor);
  if (handle == INVALID_HANDLE_VALUE || !SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0))
    return {};
  return File(descriptor);
}

// The C runtime's table has a fixed size.
std::size_t raise_open_file_limit() {
  return runtime_descriptors;
}

}  // namespace palms::os
