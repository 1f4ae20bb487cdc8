#include "store/ports.hpp"

#include <fmt/format.h>

#include <optional>
#include <string>

#include "base/hash.hpp"
#include "os/fs.hpp"
#include "os/lock.hpp"
#include "os/path.hpp"
#include "os/port.hpp"
#include "store/run_folder.hpp"

namespace palms::store {
namespace {

// Below the ports that any of the systems gives to outgoing connections, and Kubernetes to nodes.
constexpr std::int64_t first_automatic_port = 20000;
constexpr std::int64_t automatic_ports = 7000;
constexpr std::int64_t nearby_ports = 32;

class PortFiles {
 public:
  PortFiles(const Home& home, const Manifest& manifest)
      : home_(home),
        run_id_(manifest.run_id),
        task_(hash_of(manifest.workspace + '\0' +
                      (manifest.task_id.empty() ? run_id_ : manifest.task_id))) {}

  std::string folder() const { return os::join(home_.state, "ports"); }

  // Each task looks from a place of its own, so that two seldom meet.
  std::optional<std::int64_t> find_free() const {
    const auto start = std::stoll(task_.substr(0, 8), nullptr, 16);
    const auto port_at = [&](std::int64_t step) {
      return first_automatic_port + (start + step) % automatic_ports;
    };
    for (std::int64_t step = 0; step < nearby_ports; ++step) {
      if (read(port_at(step)).ends_with(task_) && is_free(port_at(step))) return port_at(step);
    }
    for (std::int64_t step = 0; step < automatic_ports; ++step) {
      const bool is_anothers = step < nearby_ports && !read(port_at(step)).empty();
      if (!is_anothers && is_free(port_at(step))) return port_at(step);
    }
    return std::nullopt;
  }

  bool is_given(std::int64_t port) const {
    const auto text = read(port);
    const auto run_id = text.substr(0, text.find(' '));
    return is_run_id(run_id) && RunFolder(home_, run_id).has_processes();
  }

  Result<> take(std::int64_t port) const {
    return os::replace_file(path(port), run_id_ + " " + task_);
  }

 private:
  std::string path(std::int64_t port) const { return os::join(folder(), std::to_string(port)); }
  std::string read(std::int64_t port) const { return os::read_file(path(port), 100).value_or(""); }

  bool is_free(std::int64_t port) const {
    return !is_given(port) && os::port_is_free(static_cast<std::uint16_t>(port));
  }

  const Home& home_;
  std::string run_id_;
  std::string task_;
};

}  // namespace

Result<std::int64_t> give_port(const Home& home, const Manifest& manifest) {
  const PortFiles files(home, manifest);
  PALMS_TRY(os::make_folders(files.folder()));
  const auto lock = os::take_lock(os::join(files.folder(), "lock"));
  PALMS_TRY(lock);
  const auto fixed = manifest.contract.fixed_port();
  if (fixed != 0 && files.is_given(fixed)) return fixed;
  const auto port = fixed != 0 ? fixed : files.find_free();
  if (!port)
    return fail(Errc::Exists, fmt::format("no port from {} to {} is free", first_automatic_port,
                                          first_automatic_port + automatic_ports - 1));
  PALMS_TRY(files.take(*port));
  return *port;
}

}  // namespace palms::store
