#include "store/log/lost_output.hpp"

#include <cstdint>
#include <optional>

#include "output/digest.hpp"
#include "store/log/reader.hpp"

namespace palms::store {

void recover_output(const std::string& run_folder, const task::OutputPolicy& policy,
                    task::Record& record) {
  record.log.path = log_path(run_folder);
  const auto log = LogReader::open(run_folder);
  if (!log) return;
  const output::Budget budget{static_cast<std::size_t>(policy.max_bytes),
                              static_cast<std::size_t>(policy.summary_last_n_lines)};
  std::optional<output::Digest> digest(std::in_place, budget);
  output::Transcoder transcoder(log->encoding());
  (void)log->read(0, [&](std::uint64_t offset, std::string_view bytes) {
    // Of a capped log, the end is what tells how far the run came.
    if (offset != record.log.bytes) {
      record.log.dropped_bytes += offset - record.log.bytes;
      digest.emplace(budget, log->position_after_gap(offset).newlines);
      transcoder = output::Transcoder(log->encoding());
    }
    digest->feed(transcoder.feed(bytes));
    record.log.bytes = offset + bytes.size();
    return true;
  });
  digest->finish();
  record.log.lines = digest->lines();
  record.output = digest->condense(true);
}

}  // namespace palms::store
