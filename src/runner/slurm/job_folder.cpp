#include "runner/slurm/job_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/json.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "store/slurm_job.hpp"

namespace palms::runner::slurm {
namespace {

constexpr std::size_t most_outcome_bytes = std::size_t{1} << 20;
constexpr std::size_t most_slurm_output_bytes = 4096;

Json json_of(const JobOutcome& outcome) {
  const auto& report = outcome.report;
  auto record = outcome.record;
  record.output.clear();
  record.warnings = report.warnings;
  record.failed_steps = report.steps.failed;
  Json json{{"record", task::to_json(record, task::Detail::Full)},
            {"start_error", outcome.start_error},
            {"killed_leftovers", report.killed_leftovers},
            {"stopped_names", report.stopped_names},
            {"out_of_memory", report.out_of_memory},
            {"cut_off", report.steps.cut_off},
            {"unjudged", report.steps.unjudged},
            {"success_matched", outcome.matches.success},
            {"interrupted", outcome.interrupted},
            {"memory_was_short", outcome.memory_was_short},
            {"output_bytes", outcome.output_bytes}};
  if (const auto& exit = outcome.exit)
    json["exit"] = {{"code", exit->code}, {"signal", exit->signal}, {"crash", exit->crash}};
  if (const auto& step = report.steps.deciding)
    json["deciding"] = {{"command", step->command}, {"code", step->exit_code}};
  if (const auto& match = outcome.matches.failure)
    json["failure_match"] = {{"number", match->number}, {"line", match->line}};
  return json;
}

std::optional<JobOutcome> outcome_from(const Json& json) {
  const auto record = task::record_from(member(json, "record"));
  if (!record || !record->ended()) return std::nullopt;
  const auto count_in = [](const Json& object, std::string_view key) {
    return static_cast<std::uint64_t>(number_of(object, key));
  };
  JobOutcome outcome{.record = *record,
                     .start_error = text_of(json, "start_error"),
                     .report = {.usage = record->usage.value_or(task::Usage()),
                                .leftovers = record->leftovers,
                                .killed_leftovers = count_in(json, "killed_leftovers"),
                                .stopped_names = texts_of(json, "stopped_names"),
                                .warnings = record->warnings,
                                .steps = {.failed = record->failed_steps,
                                          .cut_off = text_of(json, "cut_off"),
                                          .unjudged = text_of(json, "unjudged")},
                                .shell_exit_code = record->shell_exit_code,
                                .out_of_memory = flag_of(json, "out_of_memory")},
                     .matches = {.success = flag_of(json, "success_matched")},
                     .interrupted = flag_of(json, "interrupted"),
                     .memory_was_short = flag_of(json, "memory_was_short"),
                     .output_bytes = count_in(json, "output_bytes")};
  if (const auto& exit = member(json, "exit"); member(exit, "code").is_number())
    outcome.exit = {number_of(exit, "code"), text_of(exit, "signal"), text_of(exit, "crash")};
  if (const auto& step = member(json, "deciding"); step.is_object())
    outcome.report.steps.deciding = {text_of(step, "command"), number_of(step, "code")};
  if (const auto& match = member(json, "failure_match"); match.is_object())
    outcome.matches.failure = {count_in(match, "number"), text_of(match, "line")};
  return outcome;
}

}  // namespace

std::string_view JobFolder::name() const {
  return os::file_name_of(path_);
}

std::string JobFolder::file(std::string_view name) const {
  return os::join(path_, name);
}

Result<> JobFolder::create() const {
  PALMS_TRY(os::make_folder(path_));
  return os::write_file(file(".gitignore"), "*\n");
}

void JobFolder::remove() const {
  if (name().starts_with(store::job_folder_prefix)) (void)os::remove_tree(path_);
}

std::vector<std::int64_t> JobFolder::numbers_after(std::string_view prefix) const {
  std::vector<std::int64_t> numbers;
  for (const auto& entry : os::names_in(path_).value_or(std::vector<std::string>())) {
    if (!entry.starts_with(prefix)) continue;
    std::int64_t number = 0;
    const auto* end = entry.data() + entry.size();
    const auto read = std::from_chars(entry.data() + prefix.size(), end, number);
    if (read.ec == std::errc() && read.ptr == end) numbers.push_back(number);
  }
  std::ranges::sort(numbers);
  return numbers;
}

std::vector<std::int64_t> JobFolder::starts() const {
  return numbers_after(store::job_start_prefix);
}

std::string JobFolder::slurm_output() const {
  const auto output = os::File::open(slurm_output_path(), os::File::Mode::Read);
  if (!output) return {};
  const auto size = output->size().value_or(0);
  std::string text(std::min<std::uint64_t>(size, most_slurm_output_bytes), '\0');
  text.resize(output->read_at(size - text.size(), text).value_or(0));
  if (size > most_slurm_output_bytes) text.erase(0, text.find('\n') + 1);
  return text;
}

Result<> JobFolder::store_start(std::int64_t start) const {
  return os::write_file(file(fmt::format("{}{}", store::job_start_prefix, start)), "");
}

Result<> JobFolder::store_outcome(std::int64_t start, const JobOutcome& outcome) const {
  return os::replace_file(file(fmt::format("{}{}", store::job_outcome_prefix, start)),
                          dump_json(json_of(outcome)) + "\n");
}

std::optional<JobOutcome> JobFolder::outcome(std::int64_t start) const {
  // To ask for a file too early would make NFS remember for a while that it is not there.
  if (!std::ranges::binary_search(numbers_after(store::job_outcome_prefix), start))
    return std::nullopt;
  const auto text = os::read_file(file(fmt::format("{}{}", store::job_outcome_prefix, start)),
                                  most_outcome_bytes);
  return outcome_from(parse_json(text.value_or("")).value_or(Json()));
}

}  // namespace palms::runner::slurm
