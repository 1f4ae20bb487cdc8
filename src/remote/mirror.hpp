// Keeps the local folder of a run on another machine in step with what that machine tells.
#pragma once

#include <string>
#include <vector>

#include "store/outcome_writer.hpp"
#include "store/remote_run.hpp"
#include "store/run_folder.hpp"

namespace palms::remote {

class Mirror {
 public:
  Mirror(const store::Home& home, store::Manifest manifest, store::RemoteRun run);

  const store::RunFolder& folder() const { return folder_; }
  const store::Manifest& manifest() const { return manifest_; }
  const store::RemoteRun& run() const { return run_; }
  // The last that is known, as of now.
  task::Record record() const;
  // A record of the far machine, with this machine's names and clock.
  task::Record localised(task::Record far, Millis clock_offset) const;

  // Each of these is stored before it returns.
  void note_queued(const std::string& remark);
  void note_sent(const std::string& machine);
  void note_record(const task::Record& record);
  void note_unreachable(const std::string& cause);
  Result<> note_stop(const task::Stop& stop);
  void note_join(const store::Joined& joined) { events_.joined(joined); }
  // Returns the kinds of those that are new.
  std::vector<task::Notice::Kind> note_notices(const std::string& text);
  // Errc::NotFound when the folder is gone.
  Result<> store_outcome(task::Record& outcome);

  // For a run that is known never to have started.
  task::Record unstarted(task::Status status, const std::string& cause) const;
  task::Record lost(const std::string& cause) const;

 private:
  void store() const;

  store::RunFolder folder_;
  store::Manifest manifest_;
  store::RemoteRun run_;
  store::EventWriter events_;
  store::OutcomeWriter outcome_writer_;
  bool has_started_;
};

}  // namespace palms::remote
