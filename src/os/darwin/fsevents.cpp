// The frameworks are loaded when first needed: linking them would slow the start of every hook and
// call, and the cross toolchain has neither them nor their headers.
#include "os/darwin/fsevents.hpp"

#include <dlfcn.h>

#include <cstdint>
#include <utility>

namespace palms::os {
namespace {

constexpr std::uint64_t events_from_now = UINT64_MAX;
constexpr double event_latency_seconds = 0.01;
constexpr std::uint32_t stream_flags = 0x02 | 0x04 | 0x10;  // NoDefer, WatchRoot, FileEvents
// MustScanSubDirs, UserDropped, KernelDropped, RootChanged, Mount, Unmount
constexpr std::uint32_t doubtful_flags = 0x01 | 0x02 | 0x04 | 0x20 | 0x40 | 0x80;

struct StreamContext {
  long version = 0;
  void* info = nullptr;
  void* retain = nullptr;
  void* release = nullptr;
  void* describe = nullptr;
};

using StreamCallback = void(void* stream, void* info, std::size_t count, const char* const* paths,
                            const std::uint32_t* flags, const std::uint64_t* ids);

// The symbols of CoreFoundation are found through CoreServices, which depends on it.
class CoreServices {
  void* library_ = dlopen("/System/Library/Frameworks/CoreServices.framework/CoreServices",
                          RTLD_LAZY | RTLD_LOCAL);
  bool complete_ = true;

  template <typename Symbol>
  Symbol* find(const char* name) {
    void* symbol = library_ != nullptr ? dlsym(library_, name) : nullptr;
    if (symbol == nullptr) complete_ = false;
    return reinterpret_cast<Symbol*>(symbol);
  }

  using MakeString = void*(void* allocator, const char* path);
  using MakeArray = void*(void* allocator, void* const* items, long count, const void* callbacks);
  using MakeStream = void*(void* allocator, StreamCallback*, StreamContext*, void* paths,
                           std::uint64_t since, double latency, std::uint32_t flags);
  using SetQueue = void(void* stream, dispatch_queue_t);
  using Start = unsigned char(void* stream);
  using Step = void(void*);

 public:
  bool complete() const { return complete_; }

  MakeString* make_string = find<MakeString>("CFStringCreateWithFileSystemRepresentation");
  MakeArray* make_array = find<MakeArray>("CFArrayCreate");
  void* retaining = find<void>("kCFTypeArrayCallBacks");
  Step* release = find<Step>("CFRelease");
  MakeStream* make_stream = find<MakeStream>("FSEventStreamCreate");
  SetQueue* set_queue = find<SetQueue>("FSEventStreamSetDispatchQueue");
  Start* start = find<Start>("FSEventStreamStart");
  Step* stop = find<Step>("FSEventStreamStop");
  Step* invalidate = find<Step>("FSEventStreamInvalidate");
  Step* release_stream = find<Step>("FSEventStreamRelease");
};

const CoreServices& core_services() {
  static const CoreServices services;
  return services;
}

void pass_events_on(void* /*stream*/, void* info, std::size_t count, const char* const* paths,
                    const std::uint32_t* flags, const std::uint64_t* /*ids*/) {
  const auto& handler = *static_cast<FsEvents::Handler*>(info);
  for (std::size_t i = 0; i < count; ++i) handler(paths[i], (flags[i] & doubtful_flags) != 0);
}

}  // namespace

FsEvents::FsEvents(Handler handler)
    : handler_(std::move(handler)), queue_(dispatch_queue_create("palms.watcher", nullptr)) {}

Result<std::unique_ptr<FsEvents>> FsEvents::start(const std::vector<std::string>& folders,
                                                  Handler handler) {
  const auto& system = core_services();
  if (!system.complete()) return fail(Errc::Unsupported, "FSEvents cannot be loaded");
  std::unique_ptr<FsEvents> self(new FsEvents(std::move(handler)));
  std::vector<void*> names;
  for (const auto& folder : folders) {
    if (void* name = system.make_string(nullptr, folder.c_str())) names.push_back(name);
  }
  if (names.size() == folders.size()) {
    void* paths =
        system.make_array(nullptr, names.data(), static_cast<long>(names.size()), system.retaining);
    StreamContext context{.info = &self->handler_};
    self->stream_ = system.make_stream(nullptr, pass_events_on, &context, paths, events_from_now,
                                       event_latency_seconds, stream_flags);
    system.release(paths);
  }
  for (void* name : names) system.release(name);
  if (self->stream_ != nullptr) {
    system.set_queue(self->stream_, self->queue_);
    self->started_ = system.start(self->stream_) != 0;
  }
  if (!self->started_) return fail(Errc::Denied, "FSEvents refuses to watch " + folders.front());
  return self;
}

FsEvents::~FsEvents() {
  if (stream_ != nullptr) {
    if (started_) core_services().stop(stream_);
    core_services().invalidate(stream_);
    dispatch_sync_f(queue_, nullptr, [](void*) {});  // events may still be queued
    core_services().release_stream(stream_);
  }
  dispatch_release(queue_);
}

}  // namespace palms::os
