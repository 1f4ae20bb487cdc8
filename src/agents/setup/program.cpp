#include "agents/setup/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "agents/setup/config_io.hpp"
#include "agents/setup/prefix_links.hpp"
#include "base/text.hpp"
#include "os/draft.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/places.hpp"
#include "os/process.hpp"
#include "os/system.hpp"

namespace palms::agents::setup {
namespace {

// Folders that a tool empties.
constexpr std::array<std::string_view, 4> cache_folders{"_npx", ".cache", "Caches", "npm-cache"};
// Folders whose paths change with a version. A link into one is kept up by whoever installed it.
constexpr std::array<std::string_view, 8> versioned_folders{
    "node_modules", ".nvm", "nvm", "fnm", "fnm_multishells", "mise", ".asdf", "Cellar"};

bool lies_in(std::string_view path, const std::string& folder) {
  const auto under = [&](const std::string& root) { return path.starts_with(os::join(root, "")); };
  return under(folder) || under(os::real_path(folder).value_or(folder));
}

bool passes_through(std::string_view path, std::span<const std::string_view> names) {
  const auto parts = split(path, '/');
  return std::ranges::find_first_of(parts, names) != parts.end();
}

bool is_temporary(const std::string& path) {
  const auto home = os::home_folder();
  const auto holds_it = [&](const std::string& place) {
    // A home inside a temporary folder takes the configs with it when it goes.
    return lies_in(path, place) && !(lies_in(path, home) && lies_in(os::join(home, ""), place));
  };
  return passes_through(path, cache_folders) ||
         std::ranges::any_of(os::temporary_places(), holds_it);
}

bool stays_text(std::string_view path, const Client& client) {
  const auto is_control = [](unsigned char byte) { return byte < ' ' || byte == 0x7F; };
  const auto occurs = [&](const std::string& text) { return path.find(text) != path.npos; };
  return valid_utf8(path) == path && std::ranges::none_of(path, is_control) &&
         std::ranges::none_of(client.expansions, occurs);
}

std::string objection_to(const std::string& path, const std::string& real, const Client& client) {
  if (path == program_copy_path() && stays_text(path, client)) return {};
  if (is_temporary(path) || is_temporary(real) || passes_through(path, versioned_folders)) {
    return "is in a place that may be cleaned or replaced";
  }
  if (!is_palms(path)) return "is not named palms";
  if (!stays_text(path, client)) return fmt::format("is a path that {} would alter", client.title);
  return {};
}

// A relative path has only its folder resolved, since its last part may be a stable link.
std::string made_absolute(const std::string& path) {
  if (path.empty() || (os::is_absolute(path) && path.find("/../") == std::string::npos))
    return path;
  return os::join(os::real_path(os::parent_of(path)).value_or(""), os::file_name_of(path));
}

// The paths that lead to this program: as it was called, as PATH has it, and its own.
std::vector<std::string> own_paths(const std::string& real) {
  const auto search_path = os::variable("PATH");
  auto called = os::arguments_of(os::own_process().id.pid);
  called.resize(1);
  if (os::file_name_of(called[0]) == called[0])
    called[0] = os::find_program(called[0], search_path);
  std::vector<std::string> paths{made_absolute(called[0]),
                                 made_absolute(os::find_program("palms", search_path))};
  std::erase_if(paths, [&](const std::string& path) {
    // The prefix's links are about to point at the result.
    const bool is_prefix_link = os::parent_of(path) == os::parent_of(prefix_value());
    return path == real || is_prefix_link || os::real_path(path).value_or("") != real;
  });
  paths.push_back(real);
  return paths;
}

Result<std::string> own_bytes() {
  return os::own_program().and_then(
      [](const std::string& path) { return os::read_file(path, 4 * max_config_bytes); });
}

}  // namespace

Result<Program> program_for(const Client& client) {
  const auto real = os::own_program();
  PALMS_TRY(real);
  for (const auto& path : own_paths(*real)) {
    if (objection_to(path, *real, client).empty()) return Program{path};
  }
  const auto copy = program_copy_path();
  const auto reason = *real + " " + objection_to(*real, *real, client);
  if (stays_text(copy, client)) return Program{copy, reason};
  return fail(Errc::BadInput, fmt::format("{}, and {} would alter the path of a copy at {}. "
                                          "Install palms in a folder such as /usr/local/bin",
                                          reason, client.title, copy));
}

std::string program_copy_path() {
  return os::join(os::join(os::user_data_folder(), "palms/bin"), os::program_file_name());
}

bool program_copy_is_current() {
  const auto info = os::info_of(program_copy_path());
  if (!info || os::find_program("palms", os::parent_of(program_copy_path())).empty()) return false;
  const auto bytes = own_bytes();
  return bytes && info->size == bytes->size() &&
         os::read_file(program_copy_path(), bytes->size()) == *bytes;
}

Result<> write_program_copy() {
  const auto bytes = own_bytes();
  PALMS_TRY(bytes);
  os::Draft draft(program_copy_path());
  PALMS_TRY(draft.write(*bytes, 0755));
  return draft.publish();
}

bool is_palms(std::string_view program) {
  const auto name = program.substr(program.find_last_of("/\\") + 1);
  return name == "palms" || lower_ascii(name) == "palms.exe";
}

}  // namespace palms::agents::setup
