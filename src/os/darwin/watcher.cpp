// One stream covers the whole tree. Its events come late, and asking for a flush proves nothing, so
// `drain` writes a marker file in a folder of its own and waits for that file's event. In any doubt
// it reports an overflow, which makes its user read the tree again.
#include "os/watcher.hpp"

#include <condition_variable>
#include <mutex>
#include <optional>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "os/darwin/fsevents.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/random.hpp"
#include "os/system.hpp"

namespace palms::os {
namespace {

constexpr std::size_t most_pending_paths = 65536;
constexpr Millis longest_marker_wait{250};

std::optional<std::string> part_below(const std::string& folder, std::string_view path) {
  if (lower_ascii(path.substr(0, folder.size())) != lower_ascii(folder)) return std::nullopt;
  path.remove_prefix(folder.size());
  if (path.empty() || folder.ends_with('/')) return std::string(path);
  if (!path.starts_with('/')) return std::nullopt;
  return std::string(path.substr(1));
}

// Events keep their order only within one volume. Empty when that of `root` has no such place.
std::string make_marker_folder(const std::string& root) {
  const auto wanted = info_of(root);
  for (const auto& place : temporary_places()) {
    const auto info = info_of(place);
    if (!wanted || !info || info->device != wanted->device) continue;
    auto folder = join(real_path(place).value_or(place), "palms-watch-" + random_name(10));
    if (make_folder(folder)) return folder;
  }
  return {};
}

}  // namespace

struct Watcher::Parts {
  Parts(Loop& loop, std::string resolved, Handlers told)
      : root(std::move(resolved)),
        markers(make_marker_folder(root)),
        handlers(std::move(told)),
        waker(loop, [this] { deliver(); }) {}

  // NOLINTNEXTLINE(bugprone-exception-escape): only a wrong format string would throw
  ~Parts() {
    stream.reset();
    if (!markers.empty()) (void)remove_tree(markers);
  }

  // On the stream's thread.
  void take(std::string_view path, bool doubt) {
    const std::scoped_lock lock(mutex);
    if (const auto marker = markers.empty() || doubt ? std::nullopt : part_below(markers, path)) {
      if (*marker == awaited_marker) awaited_marker.clear();
      return marker_seen.notify_one();
    }
    auto below = part_below(root, path);
    if (doubt || !below || pending.size() >= most_pending_paths) {
      overflowed = true;
    } else {
      pending.insert(std::move(*below));
    }
    waker.wake();
  }

  void deliver() {
    std::unique_lock lock(mutex);
    const auto paths = std::exchange(pending, {});
    const bool lost = std::exchange(overflowed, false);
    lock.unlock();
    for (const auto& path : paths) handlers.on_change(path);
    if (lost) handlers.on_overflow();
  }

  void catch_up() {
    const auto name = random_name(10);
    const auto marker = join(markers, name);
    std::unique_lock lock(mutex);
    awaited_marker = name;
    // The system clears out old temporary folders.
    const bool written = !markers.empty() && make_folders(markers) && write_file(marker, "");
    const auto seen = [this] { return awaited_marker.empty(); };
    if (!written || !marker_seen.wait_for(lock, longest_marker_wait, seen)) overflowed = true;
    if (written) (void)remove_file(marker);
  }

  const std::string root;
  const std::string markers;
  Handlers handlers;
  Waker waker;
  std::mutex mutex;  // for the next four
  std::condition_variable marker_seen;
  std::string awaited_marker;
  std::set<std::string> pending;
  bool overflowed = false;
  std::unique_ptr<FsEvents> stream;
};

// NOLINTNEXTLINE(performance-unnecessary-value-param): other systems keep `root`
Result<std::unique_ptr<Watcher>> Watcher::open(Loop& loop, std::string root, Handlers handlers) {
  auto resolved = real_path(root);
  if (!resolved) return fail(resolved.error());
  auto parts = std::make_unique<Parts>(loop, std::move(*resolved), std::move(handlers));
  std::vector folders{parts->root};
  if (!parts->markers.empty()) folders.push_back(parts->markers);
  auto stream = FsEvents::start(
      folders, [own = parts.get()](std::string_view path, bool doubt) { own->take(path, doubt); });
  if (!stream) return fail(stream.error());
  parts->stream = std::move(*stream);
  return std::unique_ptr<Watcher>(new Watcher(std::move(parts)));
}

Watcher::Watcher(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

Watcher::~Watcher() = default;

Result<> Watcher::include(const std::string& /*folder*/) {
  return {};
}

void Watcher::exclude(const std::string& /*folder*/) {}

void Watcher::drain() {
  parts_->catch_up();
  parts_->deliver();
}

}  // namespace palms::os
