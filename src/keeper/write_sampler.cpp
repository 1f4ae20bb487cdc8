#include "keeper/write_sampler.hpp"

#include <algorithm>
#include <utility>

#include "os/system.hpp"

namespace palms::keeper {
namespace {

constexpr Millis first_count_delay{12};
constexpr Millis shortest_count_interval{5};
constexpr Millis count_interval_after_edit{60};
constexpr Millis count_interval_while_writing{200};
constexpr Millis counting_after_write{600};
constexpr Millis counting_after_edit = std::chrono::minutes(30);
constexpr std::size_t most_write_counts = 512;
constexpr int most_count_attempts = 3;

}  // namespace

WriteSampler::WriteSampler(os::Loop& loop, const store::RunFolder& folder,
                           const runner::Runner& runner,
                           std::function<std::uint64_t()> count_printed)
    : loop_(loop),
      folder_(folder),
      runner_(runner),
      count_printed_(std::move(count_printed)),
      timer_(loop) {}

void WriteSampler::begin(WallTime started, bool from_start) {
  if (counts_.empty()) counts_.push_back({started, 0});
  started_ = last_write_ = loop_.now();
  if (from_start) timer_.start(first_count_delay, [this] { count_and_schedule(); });
}

void WriteSampler::on_edit() {
  if (counts_.empty()) return;
  const auto now = loop_.now();
  const auto earlier = std::exchange(last_edit_, now);
  // In a row of edits, a quiet run is being counted often enough already.
  const bool in_a_row = earlier && now - *earlier < counting_after_write;
  if (!in_a_row || now - last_write_ < counting_after_write) count_and_schedule();
}

void WriteSampler::store() {
  if (counts_.empty() || (!has_counted_ && loop_.now() - started_ < first_count_delay)) return;
  count();
  (void)store::store_write_counts(folder_, counts_);
}

// A count stands only if no output came meanwhile, which would pass for a write.
void WriteSampler::count() {
  has_counted_ = true;
  for (int attempt = 0; attempt < most_count_attempts; ++attempt) {
    const auto began = os::wall_now();
    const auto output = count_printed_();
    const auto reading = runner_.bytes_written(output);
    if (!reading || output != count_printed_()) continue;
    const auto more = std::max<std::int64_t>(*reading - std::exchange(last_reading_, *reading), 0);
    // That nothing was written is known only up to the moment at which the reading began.
    const store::WriteCount count{std::max(more > 0 ? os::wall_now() : began, counts_.back().at),
                                  counts_.back().bytes + static_cast<std::uint64_t>(more)};
    if (more > 0) last_write_ = loop_.now();
    // Of a quiet time, the first count and the last say it all.
    if (counts_.size() > 2 && counts_[counts_.size() - 2].bytes == count.bytes) counts_.pop_back();
    if (counts_.size() == most_write_counts) counts_.erase(counts_.begin());
    counts_.push_back(count);
    return;
  }
}

void WriteSampler::count_and_schedule() {
  count();
  const auto now = loop_.now();
  auto interval = Millis::max();
  if (now - last_write_ < counting_after_write)
    interval = std::min((now - started_) / 5, count_interval_while_writing);
  if (last_edit_ && now - *last_edit_ < counting_after_edit)
    interval = std::min(interval, std::max((now - *last_edit_) / 8, count_interval_after_edit));
  if (interval != Millis::max())
    timer_.start(std::max(interval, shortest_count_interval), [this] { count_and_schedule(); });
}

}  // namespace palms::keeper
