#include "keeper/notifier.hpp"

#include <utility>

namespace palms::keeper {

Notifier::Notifier(os::Loop& loop, const task::Notify& notify, Capture& capture,
                   Noticeboard& noticeboard)
    : interval_(notify.min_interval), noticeboard_(noticeboard), pause_(loop) {
  capture.watch(notify.pattern, [this](std::uint64_t, std::string_view line) {
    gathered_.add_line(line);
    return true;
  });
}

void Notifier::on_output() {
  if (!pause_.active()) flush();
}

void Notifier::flush() {
  if (gathered_.lines.empty()) return;
  noticeboard_.post(std::exchange(gathered_, {}));
  pause_.start(interval_, [this] { flush(); });
}

}  // namespace palms::keeper
