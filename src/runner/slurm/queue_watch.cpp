#include "runner/slurm/queue_watch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/hash.hpp"
#include "base/json.hpp"
#include "os/fs.hpp"
#include "os/lock.hpp"
#include "os/path.hpp"
#include "os/random.hpp"
#include "runner/slurm/commands.hpp"

namespace palms::runner::slurm {
namespace {

constexpr Millis shortest_answer_lifetime{1000};
constexpr Millis longest_answer_lifetime{60000};
constexpr std::size_t answer_id_length = 12;

std::string answer_path(const store::Home& home, const store::SlurmCluster& cluster) {
  const auto key = fmt::format("{}\n{}\n{}\n{}", cluster.name, cluster.programs, cluster.config,
                               cluster.config_server);
  return os::join(os::join(home.state, "slurm"), hash_of(key));
}

Json json_of(const JobStates& jobs) {
  auto list = Json::array();
  for (const auto& [name, job] : jobs) {
    list.push_back({{"name", name},
                    {"id", job.id},
                    {"state", job.state},
                    {"reason", job.reason},
                    {"restarts", job.restarts},
                    {"wait_status", job.wait_status}});
  }
  return list;
}

std::optional<JobState> state_named(const Json& list, std::string_view name) {
  for (const auto& job : list) {
    if (text_of(job, "name") != name) continue;
    return JobState{text_of(job, "id"), text_of(job, "state"), text_of(job, "reason"),
                    number_of(job, "restarts"), number_of(job, "wait_status")};
  }
  return std::nullopt;
}

}  // namespace

Millis answer_lifetime(Millis waited) {
  if (waited >= longest_answer_lifetime) return longest_answer_lifetime;
  return std::max(waited / 4, shortest_answer_lifetime);
}

QueueWatch::QueueWatch(os::Loop& loop, os::ProcessTree& tree, const store::Home& home,
                       const store::SlurmJob& job, OnAnswer on_answer)
    : loop_(loop),
      tree_(tree),
      cluster_(job.cluster),
      job_name_(os::file_name_of(job.folder)),
      path_(answer_path(home, job.cluster)),
      on_answer_(std::move(on_answer)),
      since_(os::wall_now()),
      began_(loop.now()) {}

void QueueWatch::hurry() {
  since_ = os::wall_now();
  began_ = loop_.now();
}

void QueueWatch::look() {
  if (call_) return;
  read_stored();
  if (!is_due()) return;
  (void)os::make_folder(os::parent_of(path_));
  auto lock = os::try_lock(path_ + ".lock");
  if (!lock && lock.error().code == Errc::Exists) return;
  read_stored();
  // Without a usable state folder, each run asks for itself.
  if (is_due()) ask(lock ? std::move(*lock) : os::File());
}

bool QueueWatch::is_due() const {
  const auto age = os::wall_now() - latest_.answered;
  return age < Millis(0) || age >= answer_lifetime(loop_.now() - began_);
}

// The file starts with the answer's id, so that a known one need not be parsed.
void QueueWatch::read_stored() {
  const auto file = os::File::open(path_, os::File::Mode::Read);
  std::string id(answer_id_length, '\0');
  if (!file || file->read(id).value_or(0) != id.size() || id == latest_.id) return;
  const auto json = parse_json(file->read_all(max_request_bytes).value_or("")).value_or(Json());
  const WallTime answered(Millis(number_of(json, "answered")));
  // This run's own answer is the newer one where it could not be stored.
  if (answered < latest_.answered && latest_.answered <= os::wall_now()) return;
  take({id, WallTime(Millis(number_of(json, "asked"))), answered, text_of(json, "error"),
        state_named(member(json, "jobs"), job_name_)});
}

void QueueWatch::take(Answer answer) {
  latest_ = std::move(answer);
  const auto now = os::wall_now();
  since_ = std::min(since_, now);  // the clock may have been set back
  if (latest_.asked <= since_ || latest_.asked > now) return;
  if (!latest_.error.empty()) return on_answer_(fail(Errc::Internal, latest_.error));
  on_answer_(latest_.state);
}

void QueueWatch::ask(os::File lock) {
  lock_ = std::move(lock);
  const auto on_done = [this, asked = os::wall_now()](const Result<std::string>& output,
                                                      const std::string& /*errors*/) {
    const auto jobs = json_of(output ? parse_squeue(*output) : JobStates());
    Answer answer{os::random_name(answer_id_length), asked, os::wall_now(),
                  output ? "" : output.error().message, state_named(jobs, job_name_)};
    const Json json{{"asked", asked.time_since_epoch().count()},
                    {"answered", answer.answered.time_since_epoch().count()},
                    {"error", answer.error},
                    {"jobs", jobs}};
    (void)os::replace_file(path_, fmt::format("{}\n{}\n", answer.id, dump_json(json)));
    lock_.close();
    call_.reset();
    take(std::move(answer));
  };
  call_ = std::make_unique<CommandCall>(loop_, tree_, squeue_command(cluster_), longest_command,
                                        on_done);
}

}  // namespace palms::runner::slurm
