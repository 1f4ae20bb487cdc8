#include "client/identity/task_delivery.hpp"

#include "base/hash.hpp"
#include "client/identity/caller.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "store/index/state.hpp"

namespace palms::client {
namespace {

constexpr std::size_t most_marker_bytes = 256;

std::string marker_file(const store::Home& home, const std::string& run_id,
                        const std::string& caller) {
  return os::join(home.run(run_id), "promise-" + hash_of(caller).substr(0, 16));
}

}  // namespace

void mark_task_delivery(Session& session, const std::string& run_id) {
  if (const auto state = session.state()) {
    (void)os::replace_file(marker_file((*state)->home(), run_id, session.caller()),
                           process_key(os::own_process().id));
  }
}

void unmark_task_delivery(Session& session, const std::string& run_id) {
  if (const auto state = session.state())
    (void)os::remove_file(marker_file((*state)->home(), run_id, session.caller()));
}

bool is_delivered_by_task(const Run& run, const std::string& caller) {
  const auto server =
      os::read_file(marker_file(run.home, run.row.run_id, caller), most_marker_bytes);
  return server && key_is_running(*server);
}

}  // namespace palms::client
