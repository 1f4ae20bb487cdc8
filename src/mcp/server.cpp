#include "mcp/server.hpp"

#include <array>
#include <atomic>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "mcp/passed_variables.hpp"
#include "mcp/protocol.hpp"
#include "mcp/workers.hpp"
#include "os/detach.hpp"
#include "os/loop.hpp"
#include "os/signals.hpp"
#include "os/system.hpp"

namespace palms::mcp {
namespace {

// After the end of input, calls may wait this much longer. Then they answer with what they have.
constexpr Millis last_wait{1000};
constexpr Millis time_to_answer{10000};
// After a signal, for a response that was just flushed to be marked as told.
constexpr Millis time_to_settle{500};

// Returns when the input has ended and the calls have answered; false if one of them is stuck.
bool serve_input(Protocol& protocol, Workers& workers) {
  std::array<char, 65536> buffer{};
  while (const auto count = os::standard_input().read(buffer).value_or(0)) {
    protocol.receive({buffer.data(), count});
  }
  protocol.end_input();
  if (workers.await_idle(last_wait)) return true;
  workers.end_waits();
  return workers.await_idle(time_to_answer);
}

}  // namespace

int serve() {
  adopt_passed_variables();
  os::ignore_signal("SIGPIPE");
  std::mutex output_mutex;
  const Send send = [&](const Json& message) {
    const auto line = dump_json(message) + '\n';
    const std::scoped_lock lock(output_mutex);
    return os::standard_output().write(line).has_value();
  };
  Workers workers(send, os::raise_open_file_limit());
  Protocol protocol(send, workers);

  // Standard input may be a file, which no event loop can watch, so a thread reads it. This one
  // never reads or writes, and so hears a signal whatever the client does with the pipes.
  os::Loop loop;
  bool done = false;
  std::atomic<bool> drained = false;
  os::Waker waker(loop, [&] { done = true; });
  const os::SignalWatch signals(loop, {"SIGINT", "SIGTERM"},
                                [&](const os::SignalInfo&) { done = true; });
  std::thread reader([&] {
    drained = serve_input(protocol, workers);
    waker.wake();
  });
  loop.run_until([&] { return done; });

  if (!drained) {
    workers.cancel_all();
    workers.await_idle(time_to_settle);
    // A thread that is blocked on a pipe cannot be joined, and still uses what is on this stack.
    std::_Exit(0);
  }
  reader.join();
  return 0;
}

}  // namespace palms::mcp
