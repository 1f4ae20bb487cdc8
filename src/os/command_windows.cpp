// From a Program to a process: which file, which shell, and why it could not start.
#include <fmt/format.h>

#include "base/text.hpp"
#include "os/create_process.hpp"
#include "os/fs.hpp"
#include "os/native_path.hpp"
#include "os/path.hpp"
#include "os/pseudo_console.hpp"
#include "os/windows_commands.hpp"

namespace palms::os {
namespace {

std::string setting_in(const Environment& environment, const std::string& name) {
  const auto found = environment.find(name);
  return found == environment.end() ? std::string() : found->second;
}

bool names_a_path(std::string_view name) {
  return name.find_first_of("/\\:") != std::string_view::npos;
}

// A Store application's alias cannot be opened, so only its attributes are asked for.
std::string program_at(const std::string& path, std::string_view pathext) {
  for (const auto& name : windows::program_names(path, pathext)) {
    const auto attributes = GetFileAttributesW(wide_path(name).c_str());
    if (attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) == 0)
      return full_path(name);
  }
  return {};
}

// Unlike cmd, this looks in the working folder only when the list names it.
std::string program_on(std::string_view search_path, const std::string& name,
                       std::string_view pathext, std::string_view folder) {
  for (const auto entry : split(search_path, ';')) {
    std::string place(trim(entry));
    std::erase(place, '"');
    if (place.empty()) continue;
    if (auto found = program_at(join(join(folder, place), name), pathext); !found.empty())
      return found;
  }
  return {};
}

// The system's own folders come last, so that its shells are found with any PATH.
std::string locate_program(const std::string& name, const Environment& environment,
                           std::string_view folder) {
  const auto pathext = setting_in(environment, "PATHEXT");
  if (names_a_path(name)) return program_at(join(folder, name), pathext);
  return program_on(fmt::format("{0};{1};{1}/WindowsPowerShell/v1.0",
                                setting_in(environment, "PATH"), system_folder()),
                    name, pathext, folder);
}

tl::unexpected<Error> explain_missing(const Program& program) {
  const auto& name = program.arguments.front();
  const auto shown = one_line(name, 200);
  if (const auto info = info_of(join(program.folder, name)); info && names_a_path(name)) {
    return fail(Errc::Denied,
                fmt::format("{} is {}", shown,
                            info->kind == FileInfo::Kind::Folder
                                ? "a folder, not a program"
                                : "not executable: only .exe, .com, .cmd and .bat files are; name "
                                  "its interpreter, or use script"));
  }
  const bool spaced = name.find(' ') != std::string::npos;
  return fail(
      Errc::NotFound,
      fmt::format("the program {} was not found{}{}", shown, names_a_path(name) ? "" : " on PATH",
                  spaced ? "; give each argument as its own item, or use script" : ""));
}

tl::unexpected<Error> explain_refusal(const Program& program, DWORD error) {
  const auto shown = one_line(program.arguments.front(), 200);
  if (error == ERROR_DIRECTORY) {
    return fail(Errc::BadInput,
                fmt::format("the folder {} (cwd) cannot be entered; Windows starts no program in a "
                            "path of over 258 characters",
                            one_line(program.folder, 300)));
  }
  const auto cause = text_from([&](wchar_t* buffer, DWORD room) {
    return FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr,
                          error, 0, buffer, room, nullptr);
  });
  return fail(Errc::Denied, fmt::format("{} cannot be run: {} (error {})", shown,
                                        one_line(trim(cause), 200), error));
}

}  // namespace

Result<Created> start_command(const Program& program, DWORD flags) {
  if (const auto info = info_of(program.folder); !info || info->kind != FileInfo::Kind::Folder) {
    return fail(Errc::BadInput,
                fmt::format("the folder {} (cwd) {}", one_line(program.folder, 300),
                            info ? "cannot be entered: it is a file" : "does not exist"));
  }
  auto arguments = program.arguments;
  auto file = locate_program(arguments.front(), program.environment, program.folder);
  if (file.empty()) return explain_missing(program);
  // cmd would take a "/" in its own name for an option.
  if (windows::dialect_of(file) == windows::Dialect::Cmd) arguments.front() = to_native(file);
  const bool batch = windows::is_batch_file(file);
  const auto line = batch ? windows::batch_line(file, std::span(arguments).subspan(1))
                          : windows::command_line(arguments);
  if (!line) return fail(line.error());
  auto created = create_process({.file = batch ? join(system_folder(), "cmd.exe") : file,
                                 .line = *line,
                                 .folder = full_path(program.folder),
                                 .environment = &program.environment,
                                 .flags = flags,
                                 .files = {program.input, program.output, program.errors},
                                 .pseudo_console = program.terminal != nullptr
                                                       ? program.terminal->parts().console->get()
                                                       : nullptr});
  if (!created) return explain_refusal(program, created.error());
  return std::move(*created);
}

std::string find_program(const std::string& name, std::string_view search_path) {
  return program_on(search_path, name, variable("PATHEXT"), "");
}

std::vector<std::string> shell_arguments(const std::string& shell, bool login,
                                         const std::string& script, const Environment& environment,
                                         bool interactive) {
  auto chosen = shell;
  for (const auto* name : {"pwsh.exe", "powershell.exe"}) {
    if (chosen.empty()) chosen = locate_program(name, environment, system_folder());
  }
  if (chosen.empty()) chosen = join(system_folder(), "cmd.exe");
  return windows::script_arguments(chosen, login, script, interactive);
}

Result<> check_login_arguments(const std::string& shell) {
  if (!shell.empty() && windows::dialect_of(shell) == windows::Dialect::Posix) return {};
  return fail(
      Errc::Unsupported,
      "login cannot be used with command on Windows, because PowerShell and cmd do not pass "
      "every argument on unchanged; use script");
}

std::vector<std::string> login_arguments(const std::string& shell,
                                         const std::vector<std::string>& arguments,
                                         const Environment& environment) {
  auto all = shell_arguments(shell, true, R"(exec "$0" "$@")", environment);
  all.insert(all.end(), arguments.begin(), arguments.end());
  return all;
}

}  // namespace palms::os
