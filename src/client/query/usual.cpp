#include "client/query/usual.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "store/index/run_index.hpp"
#include "store/index/state.hpp"
#include "store/run_folder.hpp"

namespace palms::client {
namespace {

constexpr std::int64_t earlier_runs_searched = 20;
constexpr std::size_t successes_counted = 5;

}  // namespace

std::optional<Millis> usual_time(Session& session, const std::string& run_id) {
  const auto state = session.state();
  std::vector<std::string> ids;
  if (!state || !(*state)->read([&](store::Sqlite& database) {
        ids = store::earlier_runs_of_name(database, run_id, earlier_runs_searched);
      }))
    return std::nullopt;
  std::vector<Millis> times;
  for (auto id = ids.begin(); id != ids.end() && times.size() < successes_counted; ++id) {
    const auto outcome = store::RunFolder((*state)->home(), *id).look().outcome;
    if (outcome && outcome->status == task::Status::Success) times.push_back(outcome->duration);
  }
  if (times.empty()) return std::nullopt;
  std::ranges::sort(times);
  return (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
}

std::optional<std::int64_t> percent_of_usual(Millis elapsed, std::optional<Millis> usual) {
  if (!usual || *usual < Millis(1000)) return std::nullopt;
  return elapsed * 100 / *usual;
}

}  // namespace palms::client
