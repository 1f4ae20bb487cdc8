// The files that a job and its keeper share. Slurm may start one job several times, so each start
// has a number and files of its own.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "runner/runner.hpp"
#include "task/verdict.hpp"

namespace palms::runner::slurm {

// How one start ended, as the job saw it on its node.
struct JobOutcome {
  // Its status, times and `stop` count, its `processes`, and its `start_error_code`.
  task::Record record;
  std::optional<task::Exit> exit;
  std::string start_error;
  Report report;
  task::PatternMatches matches;
  bool interrupted = false;        // Slurm was ending the job, so the exit is no verdict
  bool memory_was_short = false;   // it failed, and a kill for lack of memory may be why
  std::uint64_t output_bytes = 0;  // all that it put into the spool
};

class JobFolder {
 public:
  explicit JobFolder(std::string path) : path_(std::move(path)) {}

  const std::string& path() const { return path_; }
  std::string_view name() const;
  std::string file(std::string_view name) const;
  std::string slurm_output_path() const { return file("slurm.out"); }

  // Private to the user, and ignored by git.
  Result<> create() const;
  // Only a folder with a job's kind of name.
  void remove() const;

  // The numbers that follow `prefix` in the names of its files, in order. Listing a folder also
  // makes NFS look for new files.
  std::vector<std::int64_t> numbers_after(std::string_view prefix) const;
  std::vector<std::int64_t> starts() const;
  // The end of what Slurm itself has written there.
  std::string slurm_output() const;

  Result<> store_start(std::int64_t start) const;
  Result<> store_outcome(std::int64_t start, const JobOutcome& outcome) const;
  std::optional<JobOutcome> outcome(std::int64_t start) const;

 private:
  std::string path_;
};

}  // namespace palms::runner::slurm
