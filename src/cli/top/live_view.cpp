#include "cli/top/live_view.hpp"

#include <optional>
#include <utility>

#include "cli/top/board.hpp"
#include "cli/top/screen.hpp"
#include "client/control/stop.hpp"
#include "client/wait/link.hpp"
#include "os/keyboard.hpp"
#include "os/system.hpp"
#include "store/index/state.hpp"

namespace palms::cli {
namespace {

constexpr Millis sample_interval{1000};
constexpr Millis longest_stop_wait{2000};
constexpr std::uint64_t viewed_log_bytes = std::uint64_t{256} << 10;

class LiveView {
 public:
  LiveView(client::Session& session, store::Home home)
      : session_(session), home_(std::move(home)), overview_(session), sample_(session.loop()) {}

  Result<> run() {
    const auto keyboard = os::Keyboard::open(
        session_.loop(), {.on_keys = [this](std::string_view bytes) { typed_ += bytes; },
                          .on_resize = [this] { resized_ = true; },
                          .on_end = [this](auto) { session_.end_wait(); }});
    PALMS_TRY(keyboard);
    screen_.emplace();
    while (!session_.wait_ended() && !board_.closed()) {
      if (!sample_.active()) sample();
      if (!draw()) break;  // the terminal is gone
      session_.loop().run_until([this] {
        return !typed_.empty() || resized_ || !sample_.active() || session_.wait_ended();
      });
      if (typed_.empty()) continue;
      if (const auto run_id = board_.press(std::exchange(typed_, {}))) stop(*run_id);
    }
    screen_.reset();
    return {};
  }

 private:
  void sample() {
    auto snapshots = overview_.look();
    snapshots ? board_.set_runs(std::move(*snapshots)) : board_.say(snapshots.error().message);
    sample_.start(sample_interval, [] {});
  }

  Result<> draw() {
    if (std::exchange(resized_, false)) screen_->forget();
    if (const auto run_id = board_.log_wanted())
      board_.set_log(client::recent_output({home_, *run_id}, viewed_log_bytes));
    const auto size = os::terminal_size(os::standard_output()).value_or(os::TerminalSize());
    return screen_->draw(board_.render(size, output_style().colour, os::wall_now()));
  }

  // The reply is not acknowledged: the run's callers have yet to hear of this.
  void stop(const std::string& run_id) {
    board_.say("Stopping " + run_id + "…");
    (void)draw();
    const auto reply = client::stop(
        session_, run_id, {.reason = "stopped from palms top", .timeout = longest_stop_wait});
    if (!reply) {
      board_.say(reply.error().message);
    } else if (const auto& record = reply->runs.at(0); record.ended()) {
      board_.say(record.summary);
    } else {
      board_.say("Run " + run_id + " has been asked to stop.");
    }
    sample();
  }

  client::Session& session_;
  store::Home home_;
  client::Overview overview_;
  os::Timer sample_;
  Board board_;
  std::optional<Screen> screen_;
  std::string typed_;
  bool resized_ = false;
};

}  // namespace

Result<> show_live_view(client::Session& session) {
  const auto state = session.state();
  PALMS_TRY(state);
  return LiveView(session, (*state)->home()).run();
}

}  // namespace palms::cli
