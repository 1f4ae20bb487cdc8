#include "keeper/match_notifier.hpp"

#include <utility>

namespace palms::keeper {

MatchNotifier::MatchNotifier(os::Loop& loop, const task::Notify& notify, Capture& capture,
                             NoticePublisher& notices)
    : interval_(notify.min_interval), notices_(notices), pause_(loop) {
  watch_ = capture.watch(notify.pattern, [this](std::uint64_t number, std::string_view line) {
    gathered_.add_line(line);
    if (gathered_.suppressed == 0) gathered_.line_numbers.push_back(number);
    return true;
  });
}

void MatchNotifier::on_output() {
  if (!pause_.active()) flush();
}

void MatchNotifier::flush() {
  if (gathered_.lines.empty()) return;
  notices_.post(std::exchange(gathered_, {}));
  pause_.start(interval_, [this] { flush(); });
}

}  // namespace palms::keeper
