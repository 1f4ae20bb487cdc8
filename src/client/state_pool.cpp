#include "client/state_pool.hpp"

#include <algorithm>
#include <mutex>
#include <utility>
#include <vector>

namespace palms::client {
namespace {

constexpr std::size_t most_kept_states = 4;

struct StatePool {
  std::mutex mutex;
  std::vector<std::pair<Millis, std::unique_ptr<store::State>>> kept;
};

// Never destroyed: the end of the process closes a database more cheaply than SQLite does.
StatePool& state_pool() {
  static auto* const pool = new StatePool();
  return *pool;
}

std::unique_ptr<store::State> take_kept(const store::Home& home, Millis patience) {
  auto& pool = state_pool();
  const std::scoped_lock lock(pool.mutex);
  const auto found = std::ranges::find_if(pool.kept, [&](const auto& entry) {
    return entry.first == patience && entry.second->home().state == home.state;
  });
  if (found == pool.kept.end()) return nullptr;
  auto state = std::move(found->second);
  pool.kept.erase(found);
  return state;
}

}  // namespace

Result<std::unique_ptr<store::State>> take_state(store::Home home, Millis patience) {
  auto state = take_kept(home, patience);
  if (!state) return store::State::open(std::move(home), patience);
  PALMS_TRY(home.prepare());  // the folder may have been removed or upgraded since
  return state;
}

void keep_state(std::unique_ptr<store::State> state, Millis patience) {
  if (!state->repair_note().empty()) return;  // that warning is for one call
  auto& pool = state_pool();
  const std::scoped_lock lock(pool.mutex);
  if (pool.kept.size() < most_kept_states) pool.kept.emplace_back(patience, std::move(state));
}

}  // namespace palms::client
