#include "keeper/notifier.hpp"

#include <utility>

#include "keeper/criteria.hpp"

namespace palms::keeper {

Notifier::Notifier(os::Loop& loop, const task::Notify& notify, output::Digest& digest,
                   Noticeboard& noticeboard)
    : interval_(notify.min_interval), noticeboard_(noticeboard), pause_(loop) {
  watch_for(digest, notify.pattern, [this](std::uint64_t, std::string_view line) {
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
