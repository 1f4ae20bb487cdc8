// From a Program to a process: its command line, and why it could not start.
#include <fmt/format.h>

#include "base/text.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/windows/create_process.hpp"
#include "os/windows/program_search.hpp"
#include "os/windows/pseudo_console.hpp"
#include "os/windows_commands.hpp"

namespace palms::os {
namespace {

// Resolving a path turns a mapped drive into its share, in which cmd cannot work.
std::string with_drive_letter(const std::string& folder) {
  if (!folder.starts_with("//")) return folder;
  const auto inside = join(folder, "");
  for (char letter = 'A'; letter <= 'Z'; ++letter) {
    const auto root = fmt::format("{}:/", letter);
    if (GetDriveTypeW(wide_path(root).c_str()) != DRIVE_REMOTE) continue;
    const auto share = join(real_path(root).value_or(root), "");
    if (inside.starts_with(share)) return root + inside.substr(share.size());
  }
  return folder;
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
  auto cause = text_from([&](wchar_t* buffer, DWORD room) {
    return FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr,
                          error, 0, buffer, room, nullptr);
  });
  if (const auto gap = cause.find("%1"); gap != std::string::npos) cause.replace(gap, 2, "it");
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
  PALMS_TRY(windows::check_powershell_script(file, arguments.back()));
  const auto folder = with_drive_letter(full_path(program.folder));
  const bool cmd = windows::dialect_of(file) == windows::Dialect::Cmd;
  const bool batch = windows::is_batch_file(file);
  if (cmd || batch) PALMS_TRY(windows::check_cmd_folder(folder));
  // cmd would take a "/" in its own name for an option.
  if (cmd) arguments.front() = to_native(file);
  const auto line = batch ? windows::batch_line(file, std::span(arguments).subspan(1))
                          : windows::command_line(arguments);
  if (!line) return fail(line.error());
  auto created = create_process({.file = batch ? join(system_folder(), "cmd.exe") : file,
                                 .line = *line,
                                 .folder = folder,
                                 .environment = &program.environment,
                                 .flags = flags,
                                 .files = {program.input, program.output, program.errors},
                                 .pseudo_console = program.terminal != nullptr
                                                       ? program.terminal->parts().console->get()
                                                       : nullptr});
  if (!created) return explain_refusal(program, created.error());
  return std::move(*created);
}

}  // namespace palms::os
