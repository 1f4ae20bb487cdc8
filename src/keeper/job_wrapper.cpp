#include "keeper/job_wrapper.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "keeper/supervisor.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/random.hpp"
#include "os/signals.hpp"
#include "runner/local/local_runner.hpp"
#include "runner/slurm/job_launch.hpp"
#include "runner/slurm/job_state.hpp"
#include "runner/slurm/spool.hpp"

namespace palms::keeper {
namespace {

namespace slurm = runner::slurm;

constexpr Millis spool_interval{100};
constexpr std::size_t most_unspooled_bytes = std::size_t{128} << 10;
constexpr Millis full_spool_pause{10};
// The command is slowed to its keeper's pace, but a keeper that is gone must not hold it up.
constexpr Millis longest_wait_for_keeper{20000};
// Slurm signals a job's processes one by one, and a command may answer with exit code 0.
constexpr Millis wait_for_late_signal{500};

// What is left for the node, once the keeper has taken its own part.
task::Contract contract_on_node(task::Contract contract, Millis time_spent) {
  contract.slurm = false;
  contract.after.clear();
  contract.queue.clear();
  contract.ready = {};
  contract.retry = {};
  contract.notify = {};
  contract.guard = {.mode = task::GuardMode::Off};
  contract.output_policy.max_log_bytes = 0;
  auto& criteria = contract.exit_criteria;
  criteria.stop_pattern.clear();
  criteria.max_silence.reset();
  if (!criteria.kill_on_timeout) criteria.max_duration.reset();
  if (auto& deadline = criteria.max_duration)
    *deadline = std::max(*deadline - time_spent, Millis(1));
  return contract;
}

class JobWrapper {
 public:
  JobWrapper(const protocol::Launch& launch, slurm::JobFolder folder, std::int64_t start,
             std::uint64_t max_spool_bytes)
      : contract_(launch.contract),
        folder_(std::move(folder)),
        start_(start),
        spool_(folder_, start, max_spool_bytes),
        run_folder_(launch.home, launch.manifest.run_id),
        runner_(loop_, launch),
        supervisor_(loop_, launch, runner_, peers_, {}) {}

  int run() {
    if (!folder_.store_start(start_)) return 125;
    const auto memory_kills = os::out_of_memory_kills();
    supervisor_.capture().copy_log_to([this](std::string_view masked) { on_output(masked); });
    supervisor_.begin();
    loop_.run_until([&] { return supervisor_.ended(); });
    flush();
    bool waited = false;
    timer_.start(wait_for_late_signal, [&] { waited = true; });
    loop_.run_until([&] { return waited || signalled_; });
    if (signalled_ && !supervisor_.lifecycle().history().stop) run_stop_command();

    auto outcome = this->outcome();
    outcome.memory_was_short =
        task::state_of(outcome.record.status) == task::State::Failed &&
        (outcome.record.exit_code == 137 || os::out_of_memory_kills() != memory_kills);
    restore_folder();
    if (const auto stored = folder_.store_outcome(start_, outcome); !stored)
      (void)os::standard_error().write("palms: " + stored.error().message + "\n");
    return outcome.interrupted ? 143 : task::exit_code_for(outcome.record);
  }

 private:
  // Slurm's signal has ended the command before the stop here could begin.
  void run_stop_command() {
    if (contract_.stop_command.empty()) return;
    bool done = false;
    const auto helper =
        runner_.run_helper(contract_, contract_.stop_command, contract_.exit_criteria.stop_grace,
                           [&](const std::string& /*trouble*/) { done = true; });
    loop_.run_until([&] { return done; });
  }

  slurm::JobOutcome outcome() {
    const auto& history = supervisor_.lifecycle().history();
    const auto notice = slurm::state_in_notice(folder_.slurm_output());
    const bool met_own_limit = history.stop && history.stop->status != task::Status::Terminated;
    return {.record = supervisor_.record(),
            .exit = history.exit,
            .start_error = history.not_started ? history.not_started->cause : "",
            .report = runner_.report(),
            .matches = supervisor_.attempt()->criteria().matches(),
            .interrupted =
                !met_own_limit && (signalled_ || (!notice.empty() && notice != "OUT_OF_MEMORY")),
            .output_bytes = spool_.bytes()};
  }

  // `sbatch --signal=B:USR1` is meant for the command, in whose place this process stands.
  void on_signal(std::string_view name) {
    if (name == "SIGTERM") {
      signalled_ = true;
      return supervisor_.stop(task::Status::Terminated, "Slurm", "the job is being ended");
    }
    if (const auto command = run_folder_.living_child()) os::send_signal(*command, name);
  }

  void on_output(std::string_view masked) {
    unspooled_ += masked;
    if (unspooled_.size() >= most_unspooled_bytes) return flush();
    if (!timer_.active()) timer_.start(spool_interval, [this] { flush(); });
  }

  // Waiting here, with the command's pipe unread, is what slows the command down.
  void flush() {
    if (unspooled_.empty()) return;
    restore_folder();
    const auto began = os::awake_now();
    for (std::string_view rest = unspooled_; !rest.empty();) {
      bool full = spool_.is_full();
      while (full && has_keeper_ && !signalled_ &&
             os::awake_now() - began < longest_wait_for_keeper) {
        os::pause_for(full_spool_pause);
        full = spool_.is_full();
      }
      has_keeper_ = !full;
      const auto piece = rest.substr(0, most_unspooled_bytes);
      spool_.write(piece);
      rest.remove_prefix(piece.size());
    }
    unspooled_.clear();
  }

  // The command may have cleaned its working folder. After a stop, the keeper's side removes it.
  void restore_folder() const {
    if (!signalled_ && folder_.create()) (void)folder_.store_start(start_);
  }

  os::Loop loop_;
  os::SignalWatch signals_{loop_,
                           {"SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2",
                            "SIGURG", "SIGXCPU", "SIGALRM"},
                           [this](const os::SignalInfo& signal) { on_signal(signal.name); }};
  const task::Contract& contract_;
  slurm::JobFolder folder_;
  std::int64_t start_;
  slurm::SpoolWriter spool_;
  std::string unspooled_;
  os::Timer timer_{loop_};
  bool has_keeper_ = true;
  bool signalled_ = false;
  Peers peers_{{}};
  store::RunFolder run_folder_;  // in a temporary place
  runner::LocalRunner runner_;
  Supervisor supervisor_;
};

// For a script's named pipes, which a shared file system may not allow.
std::string make_scratch_folder(const slurm::JobFolder& folder) {
  auto places = os::temporary_places();
  places.push_back(folder.path());
  for (const auto& place : places) {
    if (auto path = os::join(place, "palms-" + os::random_name(12)); os::make_folder(path))
      return path;
  }
  return {};
}

}  // namespace

int run_job_wrapper() {
  auto job = slurm::job_launch_in(os::environment());
  const auto scratch = job ? make_scratch_folder(slurm::JobFolder(job->folder)) : "";
  if (scratch.empty()) {
    (void)os::standard_error().write(job ? "palms: no temporary folder can be made\n"
                                         : "palms: the job's environment lacks its contract\n");
    return 125;
  }
  const slurm::JobFolder folder(job->folder);
  std::int64_t start = std::strtoll(os::variable("SLURM_RESTART_COUNT").c_str(), nullptr, 10);
  Millis time_spent{};
  for (const auto earlier : folder.starts()) {
    start = std::max(start, earlier + 1);
    if (const auto outcome = folder.outcome(earlier)) time_spent += outcome->record.duration;
  }
  auto& launch = job->launch;
  const auto max_log_bytes =
      static_cast<std::uint64_t>(launch.contract.output_policy.max_log_bytes);
  launch.contract = contract_on_node(std::move(launch.contract), time_spent);
  launch.manifest.after.clear();
  launch.manifest.queue.clear();
  launch.home.state = scratch;
  (void)os::make_folders(launch.home.run(launch.manifest.run_id));
  const int code = JobWrapper(launch, folder, start, max_log_bytes).run();
  (void)os::remove_tree(scratch);
  return code;
}

}  // namespace palms::keeper
