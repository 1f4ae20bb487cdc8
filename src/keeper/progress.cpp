#include "keeper/progress.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/text.hpp"

namespace palms::keeper {
namespace {

constexpr Millis progress_interval{200};
constexpr std::size_t most_streamed_bytes = 2048;
constexpr std::size_t most_progress_line_bytes = 300;

}  // namespace

Progress::Progress(os::Loop& loop, Peers& peers, output::Digest& digest, bool stream)
    : peers_(peers), digest_(digest), stream_(stream), pause_(loop) {
  // From the start: the first lines may come before the request of the call that started the run.
  collect_lines();
}

void Progress::on_watcher() {
  if (!digest_.latest_line().empty()) on_output();
}

void Progress::on_output() {
  if (!peers_.any(&Peer::wants_progress)) return;
  news_ = true;
  if (!pause_.active()) flush();
}

void Progress::flush() {
  if (!std::exchange(news_, false)) return;
  if (stream_ && digest_.lines() > last_collected_) {
    text_ += fmt::format("[{}]\n", count_of(digest_.lines() - last_collected_, "more line"));
  }
  peers_.tell(&Peer::wants_progress,
              protocol::reply::Progress{clip(digest_.latest_line(), most_progress_line_bytes),
                                        std::exchange(text_, {})});
  collect_lines();
  pause_.start(progress_interval, [this] { flush(); });
}

void Progress::collect_lines() {
  if (!stream_ || std::exchange(collecting_, true)) return;
  last_collected_ = digest_.lines();
  digest_.watch(*output::Pattern::compile(""), [this](std::uint64_t number, std::string_view line) {
    text_.append(clip(line, most_progress_line_bytes)).append("\n");
    last_collected_ = number;
    collecting_ = text_.size() < most_streamed_bytes;
    return collecting_;
  });
}

}  // namespace palms::keeper
