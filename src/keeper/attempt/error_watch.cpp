#include "keeper/attempt/error_watch.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "output/severity.hpp"

namespace palms::keeper {
namespace {

constexpr Millis shortest_failing_spell{3000};
constexpr std::int64_t fewest_later_errors = 3;
// After an ordinary line it looks away, so that a flood costs next to nothing.
constexpr Millis pause_after_ordinary_line{500};

}  // namespace

ErrorWatch::ErrorWatch(const RunContext& run)
    : run_(run), active_(run.launch.contract.exit_criteria.until_stopped), timer_(run.loop) {
  if (!active_) return;
  if (const auto& pattern = run.launch.contract.notify.pattern; !pattern.empty())
    notified_ = *output::Pattern::compile(pattern);
  watch_lines();
}

void ErrorWatch::watch_lines() {
  watching_ = std::make_shared<bool>();
  run_.capture.digest().watch(
      *output::Pattern::compile(""),
      [this, wanted = std::weak_ptr(watching_)](std::uint64_t, std::string_view line) {
        return !wanted.expired() && take(line);
      });
}

bool ErrorWatch::take(std::string_view line) {
  if (trim(line).empty()) return true;
  const auto now = run_.loop.now();
  if (output::severity_of(line) >= output::LineSeverity::Trouble &&
      !(notified_ && notified_->matches(line))) {
    if (errors_.lines.empty()) first_error_ = now;
    last_error_ = now;
    if (std::ranges::count(errors_.lines, line) > 0) {
      ++errors_.suppressed;
    } else {
      errors_.add_line(line);
    }
    return true;
  }
  errors_ = {};
  only_errors_ = false;
  next_watch_ = now + pause_after_ordinary_line;
  watching_.reset();
  return false;
}

void ErrorWatch::on_output() {
  if (!active_) return;
  if (!watching_ && run_.loop.now() >= next_watch_) watch_lines();
  if (!errors_.lines.empty() && !timer_.active())
    timer_.start(shortest_failing_spell, [this] { look(); });
}

// One burst of errors after ordinary lines is a watching compiler's usual work.
void ErrorWatch::look() {
  const bool goes_on = errors_.weight() >= fewest_later_errors &&
                       last_error_ - first_error_ >= shortest_failing_spell;
  if (errors_.lines.empty() || !(only_errors_ || goes_on)) return;
  stop();
  errors_.kind = task::Notice::Kind::Failing;
  run_.notices.post(std::exchange(errors_, {}));
}

void ErrorWatch::stop() {
  active_ = false;
  watching_.reset();
  timer_.stop();
}

}  // namespace palms::keeper
