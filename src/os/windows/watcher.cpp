// One request watches the whole tree, so no folder needs to be included.
#include "os/watcher.hpp"

#include <optional>
#include <utility>
#include <vector>

#include "os/path.hpp"
#include "os/windows/win32.hpp"

namespace palms::os {
namespace {

constexpr DWORD change_buffer_bytes = 64 << 10;  // the most that a network share allows
constexpr int most_drained_batches = 64;
constexpr DWORD watched_changes = FILE_NOTIFY_CHANGE_FILE_NAME | FILE_NOTIFY_CHANGE_DIR_NAME |
                                  FILE_NOTIFY_CHANGE_ATTRIBUTES | FILE_NOTIFY_CHANGE_SIZE |
                                  FILE_NOTIFY_CHANGE_LAST_WRITE;

}  // namespace

struct Watcher::Parts {
  Loop& loop;
  std::string root;
  Handlers handlers;
  KernelHandle folder;
  KernelHandle arrived = make_event();
  std::vector<DWORD> buffer = std::vector<DWORD>(change_buffer_bytes / sizeof(DWORD));
  OVERLAPPED request{};
  bool pending = false;
  std::optional<HandleWatch> watch;

  ~Parts() {
    if (!pending) return;
    CancelIoEx(folder.get(), &request);
    WaitForSingleObject(arrived.get(), INFINITE);  // until then the system may write `buffer`
  }

  bool ask() {
    watch.reset();
    ResetEvent(arrived.get());
    request = {.hEvent = arrived.get()};
    pending = ReadDirectoryChangesW(folder.get(), buffer.data(), change_buffer_bytes, TRUE,
                                    watched_changes, nullptr, &request, nullptr) != 0;
    if (pending) watch.emplace(loop, arrived.get(), [this] { take_batch(); });
    return pending;
  }

  bool take_batch() {
    if (!pending || !arrived.signalled()) return false;
    DWORD bytes = 0;
    if (GetOverlappedResult(folder.get(), &request, &bytes, FALSE) && bytes > 0) {
      report();
    } else {
      handlers.on_overflow();
    }
    if (!ask()) handlers.on_change("");  // the root itself is gone
    return true;
  }

  void report() const {
    for (const auto* next = reinterpret_cast<const char*>(buffer.data());;) {
      const auto* entry = reinterpret_cast<const FILE_NOTIFY_INFORMATION*>(next);
      auto path =
          from_native(from_wide({entry->FileName, entry->FileNameLength / sizeof(wchar_t)}));
      // A folder counts as modified whenever one of its entries, which is reported too, changes.
      if (entry->Action != FILE_ACTION_MODIFIED || !is_folder(path))
        handlers.on_change(with_long_names(std::move(path)));
      if (entry->NextEntryOffset == 0) return;
      next += entry->NextEntryOffset;
    }
  }

  bool is_folder(const std::string& path) const {
    const auto attributes = GetFileAttributesW(wide_path(join(root, path)).c_str());
    return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
  }

  // A change is reported under the name that its writer used, which may be an 8.3 one.
  std::string with_long_names(std::string path) const {
    if (path.find('~') == std::string::npos) return path;
    const auto given = wide_path(join(root, path));
    const auto whole = from_native(text_from(
        [&](wchar_t* text, DWORD room) { return GetLongPathNameW(given.c_str(), text, room); }));
    const auto start = join(root, "");
    return whole.starts_with(start) ? whole.substr(start.size()) : path;
  }
};

Watcher::Watcher(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

Watcher::~Watcher() = default;

Result<std::unique_ptr<Watcher>> Watcher::open(Loop& loop, std::string root, Handlers handlers) {
  const auto name = wide_path(root);
  KernelHandle folder(CreateFileW(
      name.c_str(), FILE_LIST_DIRECTORY, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
      nullptr, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OVERLAPPED, nullptr));
  if (!folder) return last_failure("watch", root);
  // NOLINTNEXTLINE(modernize-make-unique): it cannot initialise an aggregate on every compiler
  std::unique_ptr<Parts> parts(new Parts{loop, root, std::move(handlers), std::move(folder)});
  if (!parts->ask()) return last_failure("watch", root);
  return std::unique_ptr<Watcher>(new Watcher(std::move(parts)));
}

Result<> Watcher::include(const std::string& /*folder*/) {
  return {};
}

void Watcher::exclude(const std::string& /*folder*/) {}

// Windows reports a write only once it has left the cache, so what has arrived may not be all.
void Watcher::drain() {
  for (int batch = 0; batch < most_drained_batches && parts_->take_batch(); ++batch) {
  }
  parts_->handlers.on_overflow();
}

}  // namespace palms::os
