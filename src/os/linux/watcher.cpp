#include "os/watcher.hpp"

#include <sys/inotify.h>
#include <sys/ioctl.h>

#include <cerrno>
#include <cstring>
#include <mutex>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "os/error.hpp"
#include "os/path.hpp"
#include "os/posix/unix.hpp"

namespace palms::os {
namespace {

// A write through a mapping raises no event, but the close that follows it does.
constexpr std::uint32_t watched_events = IN_CREATE | IN_DELETE | IN_MODIFY | IN_CLOSE_WRITE |
                                         IN_ATTRIB | IN_MOVE | IN_DELETE_SELF | IN_MOVE_SELF |
                                         IN_ONLYDIR | IN_DONT_FOLLOW | IN_EXCL_UNLINK;

}  // namespace

struct Watcher::Parts {
  std::string root;
  Handlers handlers;
  File queue;
  std::optional<ReadWatch> readable;
  std::mutex mutex;  // for both maps, each the reverse of the other
  std::unordered_map<int, std::string> folders;
  std::unordered_map<std::string, int> watches;

  void remove(const std::string& folder) {
    const auto known = watches.find(folder);
    if (known == watches.end()) return;
    inotify_rm_watch(queue.descriptor(), known->second);
    folders.erase(known->second);
    watches.erase(known);
  }

  std::optional<std::string> path_of(const inotify_event& event, std::string_view name) {
    const std::scoped_lock lock(mutex);
    const auto known = folders.find(event.wd);
    if (known == folders.end()) return std::nullopt;
    auto folder = known->second;
    if ((event.mask & IN_IGNORED) != 0) remove(folder);
    if (!name.empty()) return folder.empty() ? std::string(name) : join(folder, name);
    // A folder's parent reports it by name, unless it is the root or was unmounted.
    if (folder.empty() || (event.mask & IN_UNMOUNT) != 0) return folder;
    return std::nullopt;
  }

  // Reads just what is queued now, so that a busy writer cannot keep the loop here.
  void drain() {
    int queued = 0;
    if (ioctl(queue.descriptor(), FIONREAD, &queued) != 0 || queued <= 0) return;
    std::string bytes(static_cast<std::size_t>(queued), '\0');
    bytes.resize(queue.read(bytes).value_or(0));
    inotify_event event{};
    for (std::size_t at = 0; at < bytes.size(); at += sizeof event + event.len) {
      std::memcpy(&event, &bytes[at], sizeof event);
      if ((event.mask & IN_Q_OVERFLOW) != 0) {
        handlers.on_overflow();
      } else if (auto path = path_of(event, event.len > 0 ? &bytes[at + sizeof event] : "")) {
        handlers.on_change(std::move(*path));
      }
    }
  }
};

Result<std::unique_ptr<Watcher>> Watcher::open(Loop& loop, std::string root, Handlers handlers) {
  File queue(inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  if (!queue && errno == EMFILE)
    return fail(Errc::NoSpace, "no watches are left; raise fs.inotify.max_user_instances");
  if (!queue) return system_failure(errno, "watch", root);
  // NOLINTNEXTLINE(modernize-make-unique): it cannot initialise an aggregate on every compiler
  std::unique_ptr<Parts> parts(new Parts{std::move(root), std::move(handlers), std::move(queue)});
  parts->readable.emplace(loop, parts->queue.descriptor(), [own = parts.get()] { own->drain(); });
  return std::unique_ptr<Watcher>(new Watcher(std::move(parts)));
}

Watcher::Watcher(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

Watcher::~Watcher() = default;

Result<> Watcher::include(const std::string& folder) {
  const auto path = folder.empty() ? parts_->root : join(parts_->root, folder);
  const std::scoped_lock lock(parts_->mutex);
  const int watch = inotify_add_watch(parts_->queue.descriptor(), path.c_str(), watched_events);
  if (watch < 0 && errno == ENOSPC)
    return fail(Errc::NoSpace, "no watches are left; raise fs.inotify.max_user_watches");
  if (watch < 0) return system_failure(errno, "watch", path);
  // A watch follows its folder through a move, and a path may have come to mean another folder.
  if (const auto moved = parts_->folders.find(watch); moved != parts_->folders.end())
    parts_->watches.erase(moved->second);
  parts_->remove(folder);
  parts_->folders[watch] = folder;
  parts_->watches[folder] = watch;
  return {};
}

void Watcher::exclude(const std::string& folder) {
  const std::scoped_lock lock(parts_->mutex);
  parts_->remove(folder);
}

void Watcher::drain() {
  parts_->drain();
}

}  // namespace palms::os
