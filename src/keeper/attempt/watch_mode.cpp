#include "keeper/attempt/watch_mode.hpp"

#include <algorithm>
#include <array>

namespace palms::keeper {
namespace {

constexpr Millis quiet_after_totals{2000};
// A runner says this in a short write of its own, so a flood is not searched.
constexpr std::size_t longest_searched_chunk = 8192;

bool speaks_of_watching(std::string_view text) {
  static constexpr std::array<std::string_view, 6> phrases{
      "ing for file changes", "ing for changes", "Watch Usage",
      "--watchAll",           "--watch\n",       "--watch "};
  return std::ranges::any_of(
             phrases, [&](auto phrase) { return text.find(phrase) != std::string_view::npos; }) &&
         text.find("--watchAll=false") == std::string_view::npos;
}

}  // namespace

WatchModeDetector::WatchModeDetector(const RunContext& run)
    : run_(run),
      quiet_(run.loop),
      active_(!run.launch.contract.exit_criteria.until_stopped &&
              run.launch.policy.advises_on_fields),
      watches_(speaks_of_watching(task::command_line(run.launch.contract) + "\n")) {}

void WatchModeDetector::on_output(std::string_view raw) {
  if (!active_ || found_) return;
  watches_ = watches_ || (raw.size() <= longest_searched_chunk && speaks_of_watching(raw));
  if (!watches_) return;
  quiet_.start(quiet_after_totals, [this] {
    found_ = run_.capture.digest().has_test_totals();
    if (found_) run_.notices.post({.kind = task::Notice::Kind::Watching});
  });
}

}  // namespace palms::keeper
