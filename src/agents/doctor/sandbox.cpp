#include "agents/doctor/sandbox.hpp"

#include <fmt/format.h>

#include <chrono>
#include <memory>
#include <optional>

#include "base/text.hpp"
#include "client/wait/link.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/random.hpp"
#include "os/shell.hpp"
#include "os/stream.hpp"
#include "store/home.hpp"

namespace palms::agents::doctor {
namespace {

constexpr std::chrono::seconds trial_limit{10};
constexpr std::chrono::seconds ending_limit{2};
constexpr std::size_t most_output_bytes = std::size_t{1} << 20;

}  // namespace

std::string Outcome::describe() const {
  const auto said = one_line(trim(errors.empty() ? output : errors), 300);
  return fmt::format("it exited with {}{}", exit_code,
                     said.empty() ? " and printed nothing" : ": " + said);
}

Sandbox::Sandbox() : tree_(loop_, [] {}), environment_(os::environment()) {
  // Inside the state folder where that works, so that an invocation meets the same file system.
  const auto home = store::Home::locate();
  ready_ = home.prepare().and_then([&] { return prepare(home.state); });
  for (const auto& place : os::temporary_places()) {
    if (!ready_) ready_ = prepare(place);
  }
  environment_["PALMS_HOME"] = os::join(folder_, "state");
  environment_["PALMS_CALLER"] = "doctor";
  environment_.erase("PALMS_OFF");
}

Sandbox::~Sandbox() {
  end_processes();
  if (!folder_.empty()) (void)os::remove_tree(folder_);
}

Result<> Sandbox::prepare(const std::string& place) {
  const auto folder = os::join(place, "palms-doctor-" + os::random_name(10));
  PALMS_TRY(os::make_folder(folder));
  folder_ = folder;
  workspace_ = os::join(folder, "workspace");
  // Otherwise a repository further up, such as a home under git, would be the workspace.
  return os::make_folders(os::join(workspace_, ".git"));
}

void Sandbox::end_processes() {
  client::run_until(loop_, ending_limit, [&] {
    const auto members = tree_.members();
    for (const auto& member : members) os::send_signal(member.id, "SIGKILL");
    return members.empty();
  });
}

Result<Outcome> Sandbox::run(const Invocation& invocation) {
  PALMS_TRY(ready_);
  auto input = os::Pipe::make(os::Pipe::Use::WeWrite);
  PALMS_TRY(input);
  PALMS_TRY(input->write_end.write(invocation.input));
  input->write_end.close();
  const auto stem = os::join(folder_, os::random_name(8));
  const auto output = os::File::open(stem + ".out", os::File::Mode::CreateNew);
  const auto errors = os::File::open(stem + ".err", os::File::Mode::CreateNew);
  PALMS_TRY(output);
  PALMS_TRY(errors);

  auto environment = invocation.environment;
  environment.insert(environment_.begin(), environment_.end());
  environment["PALMS_HOME"] = environment_["PALMS_HOME"];
  // Shared, since the exit of a program that was given up on comes after this call.
  const auto exit_code = std::make_shared<std::optional<std::int64_t>>();
  PALMS_TRY(tree_.start(
      {invocation.arguments, environment, workspace_, &input->read_end, &*output, &*errors},
      [](os::ProcessId) {}, [exit_code](const os::Exit& exit) { *exit_code = exit.code; }));
  if (!client::run_until(loop_, trial_limit, [&] { return exit_code->has_value(); })) {
    end_processes();
    return fail(Errc::Internal, fmt::format("it did not end within {} s", trial_limit.count()));
  }
  return Outcome{**exit_code, os::read_file(stem + ".out", most_output_bytes).value_or(""),
                 os::read_file(stem + ".err", most_output_bytes).value_or("")};
}

Result<Outcome> Sandbox::run_palms(Invocation invocation) {
  const auto program = os::own_program();
  PALMS_TRY(program);
  invocation.arguments.insert(invocation.arguments.begin(), *program);
  return run(invocation);
}

std::vector<std::string> Sandbox::in_shell(const std::string& script) const {
  return os::shell_arguments("", false, script, environment_);
}

}  // namespace palms::agents::doctor
