#include "store/outcome_writer.hpp"

#include "os/fs.hpp"

namespace palms::store {

OutcomeWriter::OutcomeWriter(const RunFolder& folder)
    : folder_(folder), path_(folder.outcome_path()), draft_path_(folder.outcome_draft_path()) {}

Result<> OutcomeWriter::write_whole(const task::Record& record) {
  if (!draft_ || !os::exists(draft_path_)) {
    auto draft = os::File::open(draft_path_, os::File::Mode::Update);
    if (!draft) return fail(draft.error());
    draft_ = std::move(*draft);
  }
  PALMS_TRY(draft_.write_at(0, dump_outcome(record)));
  return os::rename(draft_path_, path_);
}

Result<> OutcomeWriter::write(task::Record& record) {
  // A reader that could not see this process has called the run LOST, and may have told that.
  if (auto told = os::exists(path_) ? folder_.look().outcome : std::nullopt) {
    EventWriter(folder_.events_path()).note("seen to end", record.summary);
    record = std::move(*told);
    return {};
  }
  auto written = write_whole(record);
  if (written || written.error().code != Errc::NoSpace || record.output.empty()) return written;
  auto smaller = record;
  smaller.output.clear();
  smaller.warnings.emplace_back("the disk was full, so the condensed output was dropped");
  PALMS_TRY(write_whole(smaller));
  record = std::move(smaller);
  return {};
}

void OutcomeWriter::sync() const {
  if (draft_) (void)draft_.sync();
}

}  // namespace palms::store
