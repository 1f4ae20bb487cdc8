#include "store/queue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <utility>

#include "base/text.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "store/index/run_index.hpp"

namespace palms::store {
namespace {

std::string place_path(const RunFolder& folder) {
  return os::join(folder.path(), "queue");
}

constexpr std::size_t most_place_bytes = std::size_t{1} << 20;

constexpr std::string_view behind = "behind";  // `ahead` has the run before
constexpr std::string_view all = "all";        // `ahead` has every unfinished run
constexpr std::string_view loose = "loose";    // only the arrival counts

// Stored as one word a line: the kind, the runs ahead, and the arrival.
struct Place {
  std::string_view kind = behind;
  std::vector<std::string> ahead;
  Arrival arrival;
};

std::string dump_place(const Place& place) {
  auto text = fmt::format("{}\n", place.kind);
  for (const auto& run_id : place.ahead) text.append(run_id).append("\n");
  return fmt::format("{}{}\n", text, place.arrival.time_since_epoch().count());
}

// Nothing for a file that is missing or damaged.
std::optional<Place> read_place(const RunFolder& folder) {
  const auto text = os::read_file(place_path(folder), most_place_bytes).value_or("");
  Place place;
  for (const auto kind : {all, loose}) {
    if (text.starts_with(kind)) place.kind = kind;
  }
  std::int64_t arrival = 0;
  for (const auto word : split(text, '\n')) {
    if (is_run_id(word)) place.ahead.emplace_back(word);
    std::from_chars(word.data(), word.data() + word.size(), arrival);
  }
  place.arrival += Arrival::duration(arrival);
  return dump_place(place) == text ? std::optional(place) : std::nullopt;
}

bool has_loose_place(const RunFolder& folder) {
  return read_place(folder).value_or(Place()).kind == loose;
}

}  // namespace

std::optional<Arrival> arrival_of(const RunFolder& folder) {
  if (const auto place = read_place(folder)) return place->arrival;
  const auto history = folder.events().history;
  if (history.empty()) return std::nullopt;
  return history.front().at + Millis(1);  // it was rounded down
}

Result<> take_place_in_queue(Sqlite& database, const Home& home, const Manifest& manifest) {
  if (has_loose_place({home, manifest.run_id})) return {};  // others may stand behind it
  Place place{.arrival = std::chrono::floor<Arrival::duration>(std::chrono::system_clock::now())};
  if (const auto last = last_in_queue(database, manifest.queue)) {
    // The clock may have been set back.
    const auto before = arrival_of({home, place.ahead.emplace_back(*last)});
    if (before) place.arrival = std::max(place.arrival, *before + Arrival::duration(1));
  }
  return os::write_file(place_path({home, manifest.run_id}), dump_place(place));
}

bool loosen_place(const RunFolder& folder) {
  const auto place = read_place(folder);
  return place && os::replace_file(place_path(folder),
                                   dump_place({.kind = loose, .arrival = place->arrival}));
}

bool has_place_in_queue(const RunFolder& folder) {
  return os::exists(place_path(folder));
}

QueueWalk::QueueWalk(Home home, const Manifest& manifest)
    : home_(std::move(home)),
      own_(home_, manifest.run_id),
      queue_(manifest.queue),
      arrival_(arrival_of(own_).value_or(manifest.created)) {
  step_back_from(own_);
}

void QueueWalk::step_back_from(const RunFolder& folder) {
  const auto place = read_place(folder);
  // Each step leads to an earlier arrival, so no walk goes in a circle.
  if (!place || place->kind == loose || place->arrival >= reached_) return search_all_folders();
  reached_ = place->arrival;
  complete_ = place->kind == all;
  unvisited_.assign(place->ahead.begin(), place->ahead.end());
}

void QueueWalk::search_all_folders() {
  std::multimap<Arrival, std::string> earlier;
  for (const auto& name : os::names_in(home_.runs()).value_or(std::vector<std::string>())) {
    if (!is_run_id(name) || std::ranges::count(unfinished_, name, &RunAhead::run_id) > 0) continue;
    const RunFolder folder(home_, name);
    if (folder.manifest().value_or(Manifest()).queue != queue_) continue;
    const auto arrival = arrival_of(folder);
    if (arrival && *arrival < arrival_ && name != own_.run_id()) earlier.emplace(*arrival, name);
  }
  for (const auto& [arrival, run_id] : earlier) unvisited_.push_front(run_id);
  complete_ = true;
}

std::optional<RunAhead> QueueWalk::if_unfinished(const std::string& run_id) const {
  const RunFolder folder(home_, run_id);
  const auto probe = folder.look();
  if (probe.as == RunProbe::As::Live) {
    const bool tentative = !folder.was_taken_over();
    if (read_place(folder).value_or(Place()).arrival > arrival_) return std::nullopt;
    return RunAhead{.run_id = run_id, .tentative = tentative};
  }
  const bool lost = probe.outcome && probe.outcome->status == task::Status::Lost;
  if (const auto child = lost ? folder.living_child() : std::nullopt)
    return RunAhead{run_id, child};
  return std::nullopt;
}

const std::vector<RunAhead>& QueueWalk::nearest(std::size_t count) {
  for (const auto& known : std::exchange(unfinished_, {})) {
    if (auto still = if_unfinished(known.run_id)) unfinished_.push_back(std::move(*still));
  }
  while (unfinished_.size() < count && !unvisited_.empty()) {
    const auto run_id = std::move(unvisited_.front());
    unvisited_.pop_front();
    if (auto ahead = if_unfinished(run_id)) unfinished_.push_back(std::move(*ahead));
    if (!complete_) step_back_from({home_, run_id});
  }
  return unfinished_;
}

void QueueWalk::record_start() const {
  // Runs that arrived later may stand between this one and the next to line up behind it.
  if (has_loose_place(own_)) return;
  Place place{.kind = all, .arrival = arrival_};
  for (const auto& ahead : unfinished_) place.ahead.push_back(ahead.run_id);
  // Where this fails, the old content still leads the same way, in more steps.
  (void)os::replace_file(place_path(own_), dump_place(place));
}

}  // namespace palms::store
