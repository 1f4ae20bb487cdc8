#include "os/system.hpp"

#include <uv.h>

#include <array>

#include "os/error.hpp"
#include "os/path.hpp"

namespace palms::os {
namespace {

constexpr std::size_t longest_path = 4096;

const File& standard_stream(int descriptor) {
  static const auto* const streams = new std::array<File, 3>{File(0), File(1), File(2)};
  return streams->at(static_cast<std::size_t>(descriptor));
}

}  // namespace

WallTime wall_now() {
  return std::chrono::time_point_cast<Millis>(std::chrono::system_clock::now());
}

void pause_for(Millis duration) {
  uv_sleep(static_cast<unsigned>(duration.count()));
}

Environment environment() {
  Environment all;
  uv_env_item_t* items = nullptr;
  int count = 0;
  if (uv_os_environ(&items, &count) != 0) return all;
  for (int i = 0; i < count; ++i) all.emplace(items[i].name, items[i].value);
  uv_os_free_environ(items, count);
  return all;
}

std::string host_name() {
  std::array<char, UV_MAXHOSTNAMESIZE> name{};
  auto size = name.size();
  return uv_os_gethostname(name.data(), &size) == 0 ? std::string(name.data(), size) : "unknown";
}

std::string system_name() {
  uv_utsname_t names{};
  uv_os_uname(&names);
  return std::string(names.sysname) + " " + names.machine;
}

std::string variable(const char* name) {
  std::string value(256, '\0');
  std::size_t size = value.size();
  int code = uv_os_getenv(name, value.data(), &size);
  if (code == UV_ENOBUFS) {
    value.resize(size);
    code = uv_os_getenv(name, value.data(), &size);
  }
  value.resize(code == 0 ? size : 0);
  return value;
}

Result<std::string> current_folder() {
  std::array<char, longest_path> path;
  std::size_t size = path.size();
  const int code = uv_cwd(path.data(), &size);
  if (code < 0) return uv_failure(code, "find the current folder");
  return from_native({path.data(), size});
}

Result<std::string> own_program() {
  std::array<char, longest_path> path;
  std::size_t size = path.size();
  const int code = uv_exepath(path.data(), &size);
  if (code < 0) return uv_failure(code, "find this program");
  return from_native({path.data(), size});
}

const File& standard_input() {
  return standard_stream(0);
}

const File& standard_output() {
  return standard_stream(1);
}

const File& standard_error() {
  return standard_stream(2);
}

}  // namespace palms::os
