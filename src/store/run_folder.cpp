#include "store/run_folder.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "base/hash.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "os/endpoint.hpp"
#include "os/fs.hpp"
#include "os/lock.hpp"
#include "os/path.hpp"
#include "os/system.hpp"
#include "store/kept_processes.hpp"
#include "store/log/layout.hpp"
#include "store/log/lost_output.hpp"
#include "store/remote_run.hpp"
#include "store/roles.hpp"
#include "store/slurm_job.hpp"
#include "task/summary.hpp"

namespace palms::store {
namespace {

// Escaping can make a stored contract several times the size of its request.
constexpr std::size_t most_run_file_bytes = std::size_t{64} << 20;

constexpr std::size_t reserved_outcome_bytes = std::size_t{8} << 10;

std::string read_run_file(const std::string& path) {
  return os::read_file(path, most_run_file_bytes).value_or("");
}

// Most of an outcome's file is the padding after them.
std::string read_two_lines(const std::string& path) {
  const auto file = os::File::open(path, os::File::Mode::Read);
  std::string text;
  std::array<char, 2048> piece;
  for (std::ptrdiff_t lines = 0; file && lines < 2 && text.size() < most_run_file_bytes;) {
    const auto bytes = std::span(piece).first(file->read(piece).value_or(0));
    if (bytes.empty()) break;
    lines += std::ranges::count(bytes, '\n');
    text.append(bytes.data(), bytes.size());
  }
  return text;
}

// An outcome's second line is a checksum of the first, so that damage never reads as another
// status.
std::string checksum_after(std::string_view line) {
  return "\n\"" + hash_of(line) + "\"\n";
}

}  // namespace

std::string dump_outcome(const task::Record& record) {
  const auto line = dump_json(task::to_json(record, task::Detail::Full));
  return line + checksum_after(line);
}

RunFolder::RunFolder(const Home& home, std::string_view run_id)
    : run_id_(run_id), path_(home.run(run_id)) {}

std::string RunFolder::file(std::string_view name) const {
  return os::join(path_, name);
}

std::string RunFolder::events_path() const {
  return file("events.jsonl");
}

std::string RunFolder::outcome_path() const {
  return file("outcome.jsonl");
}

std::string RunFolder::outcome_draft_path() const {
  return outcome_path() + ".draft";
}

Result<os::File> RunFolder::create(const Manifest& manifest) const {
  PALMS_TRY(os::make_folders(path_));
  auto lock = os::take_lock(file("lock"));
  if (!lock) return lock;
  PALMS_TRY(os::write_file(file("run.json"), dump_json(to_json(manifest)) + "\n"));
  // Newlines, which a reader passes over, so the file need not be cut to size afterwards.
  PALMS_TRY(os::write_file(outcome_draft_path(), std::string(reserved_outcome_bytes, '\n')));
  return lock;
}

Result<> RunFolder::replace_manifest(const Manifest& manifest) const {
  return os::replace_file(file("run.json"), dump_json(to_json(manifest)) + "\n");
}

Result<> RunFolder::remove() const {
  const auto doomed = path_ + std::string(removed_suffix);
  // On a full disk even a rename can fail.
  return os::remove_tree(os::rename(path_, doomed) ? doomed : path_);
}

void RunFolder::remove_log() const {
  for (const auto& name : os::names_in(path_).value_or(std::vector<std::string>())) {
    if (log_part_position(name)) (void)os::remove_file(file(name));
  }
  (void)os::remove_file(log_join_path(path_));
  (void)os::remove_file(log_path(path_));
}

std::optional<task::Record> RunFolder::read_outcome() const {
  const auto text = read_two_lines(outcome_path());
  const auto line = std::string_view(text).substr(0, text.find('\n'));
  if (!std::string_view(text).substr(line.size()).starts_with(checksum_after(line)))
    return std::nullopt;
  auto record = task::record_from(parse_json(line, most_run_file_bytes).value_or(Json()));
  if (!record || !record->ended() || record->run_id != run_id_) return std::nullopt;
  if (!record->log.path.empty()) record->log.path = log_path(path_);  // the folder may have moved
  return record;
}

// Its lock and its socket may both have been removed. This reads the list of all processes.
bool RunFolder::keeper_runs() const {
  if (const auto start = events().start; start && start->realm != os::pid_scope()) return false;
  const auto own_name = os::own_process().name;
  const std::vector command_line{std::string(keeper_role), run_id_};
  return std::ranges::any_of(os::all_processes(), [&](const os::Process& process) {
    return (process.name == keeper_role || process.name == own_name) &&
           os::arguments_of(process.id.pid) == command_line;
  });
}

bool RunFolder::is_locked() const {
  return os::is_locked(file("lock")).value_or(true);
}

bool RunFolder::is_held() const {
  // Should the file have been removed or replaced, a keeper that still answers says the same.
  if (is_locked() || os::connect_endpoint(path_)) return true;
  // A run on another machine outlives its gateway, so whoever misses that starts a new one.
  const auto remote = read_remote_run(path_);
  if (os::exists(outcome_path())) return false;
  if (!remote) return was_taken_over() && keeper_runs();
  const HostFolder host({.state = std::string(os::parent_of(os::parent_of(path_)))}, remote->host);
  (void)host.add_run(run_id_).and_then([&] { return host.start_gateway(); });
  return true;
}

bool RunFolder::was_taken_over() const {
  return os::exists(events_path()) || os::exists(log_path(path_));
}

bool RunFolder::is_live() const {
  return !os::exists(outcome_path()) && is_held();
}

bool RunFolder::keeps_processes() const {
  const auto kept = read_kept_processes(path_);
  return kept && kept->any_runs();
}

bool RunFolder::has_processes() const {
  if (is_live() || keeps_processes() || living_child()) return true;
  const auto job = read_slurm_job(path_);
  return job && job->may_run();
}

std::optional<WallTime> RunFolder::found_gone() const {
  const auto outcome = look().outcome;
  if (!outcome || (outcome->status != task::Status::Lost && !read_kept_processes(path_)))
    return std::nullopt;
  const auto mark = os::join(path_, "gone");
  if (!os::exists(mark)) (void)os::publish_file(mark, "");
  const auto info = os::info_of(mark);
  return info ? std::chrono::floor<Millis>(info->modified) : os::wall_now();
}

RunProbe RunFolder::look() const {
  using enum RunProbe::As;
  if (auto outcome = read_outcome()) return {Ended, std::move(outcome)};
  if (is_held()) return {Live};
  // The keeper may have written the outcome and freed the lock between the two steps above.
  if (auto outcome = read_outcome()) return {Ended, std::move(outcome)};
  // An outcome that cannot be opened just now, for want of descriptors, is not a lost one.
  const auto stored = os::File::open(outcome_path(), os::File::Mode::Read);
  if (!stored && stored.error().code == Errc::Internal) return {Live};
  if (!stored && !was_taken_over()) return {Void};
  auto lost = lost_record();
  const auto published = os::publish_file(outcome_path(), dump_outcome(lost));
  if (!published && published.error().code == Errc::Exists) {
    if (auto outcome = read_outcome()) return {Ended, std::move(outcome)};
    lost.summary = "Its stored outcome is damaged, so how it ended is not known.";
  }
  return {Ended, std::move(lost)};
}

std::optional<Manifest> RunFolder::manifest() const {
  auto manifest = manifest_from(
      parse_json(read_run_file(file("run.json")), most_run_file_bytes).value_or(Json()));
  if (manifest) manifest->run_id = run_id_;
  return manifest;
}

Events RunFolder::events() const {
  return parse_events(read_run_file(events_path()));
}

std::optional<os::ProcessId> RunFolder::child() const {
  const auto start = events().start;
  if (!start || start->realm != os::pid_scope() || start->child.pid <= 1) return std::nullopt;
  return start->child;
}

std::optional<os::ProcessId> RunFolder::living_child() const {
  const auto process = child();
  return process && os::is_running(*process) ? process : std::nullopt;
}

std::vector<LiveNotice> RunFolder::live_notices() const {
  return parse_live_notices(read_run_file(file("notices.json")));
}

std::vector<std::string> RunFolder::nested_runs() const {
  const auto text = read_run_file(file("nested"));
  std::vector<std::string> ids;
  for (const auto id : split(text, '\n')) {
    if (is_run_id(id)) ids.emplace_back(id);
  }
  return ids;
}

Result<> RunFolder::add_nested_run(const std::string& run_id) const {
  const auto list = os::File::open(file("nested"), os::File::Mode::Append);
  PALMS_TRY(list);
  return list->write(run_id + "\n");
}

Result<> RunFolder::store_live_notices(const std::vector<LiveNotice>& notices) const {
  return os::replace_file(file("notices.json"), dump_live_notices(notices));
}

task::Record RunFolder::live_record() const {
  const auto known = manifest().value_or(Manifest{.run_id = run_id_});
  if (auto remote = known.contract.host.empty() ? std::nullopt : read_remote_run(path_)) {
    auto record = as_of_now(known.contract, std::move(remote->record));
    if (!record.unreachable && !os::connect_endpoint(path_)) {
      record.unreachable = true;
      record.summary = task::summarise_unreachable(
          known.contract, record, "it is being connected to", remote->stop.has_value());
    }
    return record;
  }
  const auto seen = events();
  auto record = record_outline(known);
  const bool waits =
      !known.queue.empty() || !known.contract.after.empty() || !known.contract.host.empty();
  if (seen.start) {
    record.status = seen.ready ? task::Status::Ready : task::Status::Running;
    record.started_at = seen.start->at;
    record.duration = std::max(os::wall_now() - seen.start->at, Millis(0));
  } else if (waits) {
    record.status = task::Status::Queued;
  }
  const auto job = known.contract.slurm ? read_slurm_job(path_) : std::nullopt;
  if (job) record.job_id = job->id;
  if (job ? !job->waiting.empty() : known.contract.slurm) {
    record.status = task::Status::Queued;
    record.duration = {};
  }
  if (known.contract.interactive != task::Interactive::No) {
    for (const auto& notice : notices_after(live_notices(), 0)) {
      if (notice.kind == task::Notice::Kind::Prompt && !notice.lines.empty())
        record.prompt = notice.lines[0];
    }
  }
  record.summary = task::summarise_live(known.contract, record, job ? job->waiting : "");
  return record;
}

task::Record RunFolder::lost_record() const {
  const auto known = manifest().value_or(Manifest{.run_id = run_id_});
  const auto seen = events();
  auto record = record_outline(known);
  record.status = task::Status::Lost;
  if (const auto job = read_slurm_job(path_)) record.job_id = job->id;
  if (seen.start) {
    // How long it is known to have run: up to its last sign of life.
    auto last = seen.history.back().at;
    if (const auto log = os::info_of(log_path(path_)))
      last = std::max(last, std::chrono::floor<Millis>(log->modified));
    record.started_at = seen.start->at;
    record.duration = std::max(last - seen.start->at, Millis(0));
    recover_output(path_, known.contract.output_policy, record);
  }
  record.summary = task::summarise_end(known.contract, record, {});
  return record;
}

}  // namespace palms::store
