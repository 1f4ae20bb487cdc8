#include "runner/slurm/job_state.hpp"

#include <charconv>
#include <utility>

#include "base/text.hpp"
#include "shell/script.hpp"
#include "store/slurm_job.hpp"

namespace palms::runner::slurm {
namespace {

bool is_job_id(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::int64_t number_in(std::string_view text) {
  std::int64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace

bool JobState::has_ended() const {
  return shell::is_listed(
      state,
      "COMPLETED FAILED CANCELLED TIMEOUT OUT_OF_MEMORY NODE_FAIL PREEMPTED BOOT_FAIL DEADLINE");
}

// The command is a path, which may hold the separator or go over several lines. So a job's entry
// goes on up to a line that ends with the separator.
JobStates parse_squeue(std::string_view text) {
  JobStates jobs;
  JobState job;
  bool is_closed = true;
  for (const auto line : split(text, '\n')) {
    const auto fields = split(trim(line), '|');
    const bool begins = std::exchange(is_closed, job.id.empty() || trim(line).ends_with('|'));
    if (begins && fields.size() >= 5 && is_job_id(trim(fields[0]))) {
      is_closed = trim(line).ends_with('|');
      job = {.id = std::string(trim(fields[0])),
             .state = std::string(trim(fields[1])),
             .restarts = number_in(trim(fields[2])),
             .wait_status = number_in(trim(fields[3]))};
    }
    const auto at = line.rfind(store::job_folder_prefix);
    if (at == std::string_view::npos || job.id.empty()) continue;
    const auto rest = split(line.substr(at), '|');
    if (rest.size() < 2) continue;
    job.reason = one_line(trim(rest[1]), 200);
    jobs.emplace(rest[0].substr(0, rest[0].find('/')), std::exchange(job, {}));
  }
  return jobs;
}

std::optional<JobState> parse_sacct(std::string_view text) {
  const auto lines = split(trim(text), '\n');
  if (lines.empty()) return std::nullopt;
  const auto words = split(trim(lines.back()), ' ');
  if (words.empty()) return std::nullopt;
  JobState job{.state = std::string(words[0])};
  if (words.size() == 3 && words[1] == "by") job.cancelled_by = one_line(words[2], 80);
  return job.has_ended() ? std::optional(job) : std::nullopt;
}

std::optional<Submitted> parse_sbatch(std::string_view text) {
  std::optional<Submitted> found;
  for (const auto line : split(text, '\n')) {
    const auto parts = split(trim(line), ';');
    if (!parts.empty() && parts.size() <= 2 && is_job_id(parts[0]))
      found = {std::string(parts[0]), std::string(parts.size() == 2 ? parts[1] : "")};
  }
  return found;
}

std::string_view state_in_notice(std::string_view slurm_output) {
  std::string_view state;
  for (const auto line : split(slurm_output, '\n')) {
    if (mentions(line, "oom-kill") || mentions(line, "oom_kill") ||
        mentions(line, "Exceeded job memory limit"))
      state = "OUT_OF_MEMORY";
    if (!mentions(line, "*** JOB ") || !mentions(line, " CANCELLED AT ")) continue;
    if (mentions(line, "TIME LIMIT")) {
      state = "TIMEOUT";
    } else if (mentions(line, "PREEMPTION")) {
      state = "PREEMPTED";
    } else if (mentions(line, "NODE FAILURE")) {
      state = "NODE_FAIL";
    } else if (mentions(line, "REQUEUE")) {
      state = "REQUEUED";
    } else if (state != "OUT_OF_MEMORY") {
      state = "CANCELLED";
    }
  }
  return state;
}

}  // namespace palms::runner::slurm
