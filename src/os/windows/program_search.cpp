#include "os/windows/program_search.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "os/path.hpp"
#include "os/windows/win32.hpp"
#include "os/windows_commands.hpp"

namespace palms::os {
namespace {

std::string setting_in(const Environment& environment, const std::string& name) {
  const auto found = environment.find(name);
  return found == environment.end() ? std::string() : found->second;
}

// Wine's own powershell.exe ignores its script and exits with 0, which would pass for a success.
bool is_sham_powershell(const std::string& path) {
  constexpr std::uint64_t after_dos_header = 64;
  constexpr std::string_view mark = "Wine builtin DLL";
  if (windows::dialect_of(path) != windows::Dialect::PowerShell) return false;
  std::string found(mark.size(), '\0');
  const auto file = File::open(path, File::Mode::Read);
  return file && file->read_at(after_dos_header, found) && found == mark;
}

// A Store application's alias cannot be opened, so only its attributes are asked for.
std::string program_at(const std::string& path, std::string_view pathext) {
  for (const auto& name : windows::program_names(path, pathext)) {
    const auto attributes = GetFileAttributesW(wide_path(name).c_str());
    if (attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) == 0 &&
        !is_sham_powershell(name))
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

// Both stand for WSL, whose Linux has other programs, paths and processes.
bool is_wsl_launcher(const std::string& file) {
  const auto folder = comparable(parent_of(file));
  return folder == comparable(system_folder()) || folder.ends_with("/microsoft/windowsapps");
}

std::string program_files() {
  return from_native(variable("ProgramFiles"));
}

}  // namespace

std::string locate_powershell(const Environment& environment) {
  auto found = locate_program("pwsh.exe", environment, system_folder());
  if (found.empty()) found = program_at(join(program_files(), "PowerShell/7/pwsh.exe"), "");
  return found.empty() ? locate_program("powershell.exe", environment, system_folder()) : found;
}

// Git's installer puts only its folder "cmd" on PATH.
std::string locate_posix_shell(const std::string& name, const Environment& environment) {
  const auto search_path = setting_in(environment, "PATH");
  for (const auto entry : split(search_path, ';')) {
    auto found = program_on(entry, name, ".exe", system_folder());
    if (!found.empty() && !is_wsl_launcher(found)) return found;
  }
  const auto usual = join(program_files(), "Git");
  std::vector homes{usual, join(from_native(variable("LOCALAPPDATA")), "Programs/Git")};
  if (const auto git = program_on(search_path, "git.exe", "", system_folder()); !git.empty())
    homes.insert(homes.begin(), parent_of(parent_of(git)));
  for (const auto& home : homes) {
    if (auto found = program_at(join(home, "bin/" + name), ".exe"); !found.empty()) return found;
  }
  return join(usual, "bin/" + name);
}

bool names_a_path(std::string_view name) {
  return name.find_first_of("/\\:") != std::string_view::npos;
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

std::string find_program(const std::string& name, std::string_view search_path) {
  return program_on(search_path, name, variable("PATHEXT"), "");
}

}  // namespace palms::os
