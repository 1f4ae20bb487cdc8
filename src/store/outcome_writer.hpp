// Writes a run's one outcome, atomically, also when the disk has filled up since the start.
#pragma once

#include <string>

#include "base/result.hpp"
#include "os/file.hpp"
#include "store/run_folder.hpp"

namespace palms::store {

class OutcomeWriter {
 public:
  explicit OutcomeWriter(const RunFolder& folder);

  // Where an outcome is there already, that one stands, and `record` becomes it.
  // Where `record` does not fit on the disk, it loses its `output` and says so.
  Result<> write(task::Record& record);
  // Waits until what was written would survive a power cut.
  void sync() const;

 private:
  Result<> write_whole(const task::Record& record);

  RunFolder folder_;
  std::string path_;
  std::string draft_path_;
  os::File draft_;
};

}  // namespace palms::store
