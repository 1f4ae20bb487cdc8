#include "task/step_judge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/text.hpp"

namespace palms::task {
namespace {

constexpr std::size_t most_failed_steps = 5;
constexpr std::int64_t sigpipe_code = 141;

// How Node, Rust, Python and xargs end on a broken pipe, since they do not die of SIGPIPE.
bool may_mean_broken_pipe(std::int64_t code) {
  return code == 1 || code == 7 || code == 101 || code == 120 || code == 125;
}

}  // namespace

std::string describe_failed_steps(const std::vector<FailedStep>& steps) {
  std::string text;
  for (const auto& step : steps) {
    text += fmt::format("{}`{}` {}with exit code {}", text.empty() ? "" : " and ",
                        clip(step.command, 60), text.empty() ? "failed " : "", step.exit_code);
  }
  return text;
}

StepJudge::StepJudge(std::vector<shell::Step> steps, std::vector<std::int64_t> success_codes)
    : steps_(std::move(steps)), success_codes_(std::move(success_codes)) {}

void StepJudge::take(std::string_view line) {
  const auto words = split(line, ' ');
  std::vector<std::int64_t> numbers;
  for (const auto word : words) {
    std::int64_t number = 0;
    if (std::from_chars(word.data(), word.data() + word.size(), number).ec == std::errc())
      numbers.push_back(number);
  }
  if (numbers.size() < 2 || numbers[0] < 0 || numbers[0] >= std::ssize(steps_)) return;
  const auto step = static_cast<std::size_t>(numbers[0]);
  if (words[0] == "began") on_began(step);
  if (words[0] == "ended") on_ended(step, numbers[1], {numbers.begin() + 2, numbers.end()});
  if (words[0] == "left") {
    if (!left_ || left_->step != step) left_ = {.step = step};
    left_->flooded[static_cast<std::size_t>(numbers[1])] = numbers.back() != 0;
  }
}

void StepJudge::on_began(std::size_t number) {
  report_status_ = 0;
  begun_ = number;
  if (!steps_[number].accepts) return;
  begun_.reset();
  on_success(number, shell::Role::Work);
}

// The step has ended its shell, and so has that shell's code.
void StepJudge::end_begun_step(std::int64_t code) {
  const auto number = *std::exchange(begun_, std::nullopt);
  on_ended(number, code, {code});
}

void StepJudge::on_ended(std::size_t number, std::int64_t status, std::vector<std::int64_t> codes) {
  const auto& step = steps_[number];
  const bool encloses = step.stages.size() == 1 && step.stages[0].role == shell::Role::Setup;
  if (begun_ && *begun_ != number && encloses) end_begun_step(status);
  begun_.reset();
  if (step.stages.size() == 1) codes = {status};  // zsh keeps older codes past an assignment
  if (step.copy_before && codes.size() > step.stages.size())
    codes.erase(codes.begin() + static_cast<std::ptrdiff_t>(*step.copy_before));
  if (codes.size() != step.stages.size()) {
    // An alias has added stages, or pipefail has ended the shell. Only the status is known.
    shell::Stage whole;
    for (const auto& stage : step.stages)
      whole.command.append(whole.command.empty() ? "" : " | ").append(stage.command);
    const bool failed = std::ranges::any_of(codes, [](auto code) { return code != 0; });
    if (status != 0 && !step.handled) on_failure(number, whole, status);
    if (!failed) on_success(number, step.stages[0].role);
    return;
  }
  if (step.calls_function && failure_ && steps_[failure_->step].in_function)
    failure_->step = number;

  const auto cut_off = cut_off_stages(number, codes);
  if (left_ && left_->step == number) left_.reset();
  for (std::size_t i = 0; i < codes.size(); ++i) {
    const auto& stage = step.stages[i];
    if (codes[i] == 0 || cut_off[i]) on_success(number, stage.role);
    if (cut_off[i] && stage.role == shell::Role::Work) verdict_.cut_off = stage.command;
  }
  for (std::size_t i = 0; i < codes.size() && !step.handled; ++i) {
    const auto& stage = step.stages[i];
    const bool excused = cut_off[i] || codes[i] == stage.answer ||
                         stage.role == shell::Role::Silent ||
                         (stage.relays_signal && codes[i] > 128);
    if (codes[i] != 0 && !excused) on_failure(number, stage, codes[i]);
  }
  const bool from_report = step.stages.back().role == shell::Role::Report && codes.back() == status;
  report_status_ = from_report ? status : 0;
}

// A broken pipe spreads from the reader that left towards the first stage.
std::vector<bool> StepJudge::cut_off_stages(std::size_t number,
                                            std::span<const std::int64_t> codes) const {
  const auto& step = steps_[number];
  std::vector<bool> cut_off(codes.size());
  bool broken = step.piped && left_ && left_->step != number;
  bool flooded = false;
  for (auto i = codes.size(); i-- > 0;) {
    const bool writes_to_pipe = step.piped || i + 1 < codes.size();
    cut_off[i] = (writes_to_pipe && codes[i] == sigpipe_code) ||
                 (broken && codes[i] != 0 && (flooded || may_mean_broken_pipe(codes[i])));
    const bool left = left_ && left_->step == number && left_->flooded.contains(i);
    broken = left || (cut_off[i] && !step.stages[i].reads_all);
    flooded = left && left_->flooded.at(i);
  }
  return cut_off;
}

bool StepJudge::is_success(std::int64_t code) const {
  return std::ranges::count(success_codes_, code) > 0;
}

// Had the failure not been hidden, that step would not have run.
bool StepJudge::depends_on_failure(std::size_t number) const {
  return failure_ && std::ranges::any_of(steps_[failure_->step].dependents, [&](const auto& range) {
           return number >= range.first && number < range.second;
         });
}

void StepJudge::on_success(std::size_t number, shell::Role role) {
  if (!failure_ || role == shell::Role::Silent || depends_on_failure(number)) return;
  if (role != shell::Role::Work && (!failure_->of_report || role != shell::Role::Report)) return;
  if (failure_->searches) std::erase(verdict_.failed, failure_->what);
  failure_.reset();
}

void StepJudge::on_failure(std::size_t number, const shell::Stage& stage, std::int64_t code) {
  // A subshell or a function that only passes on the code of a step inside it.
  if (stage.role == shell::Role::Setup && failure_ && failure_->what.exit_code == code) return;
  const Failure failure{{stage.command, code},
                        number,
                        stage.role == shell::Role::Report,
                        stage.searches && code == 1};
  const bool stands = failure_ && !is_success(failure_->what.exit_code);
  const bool yields = stands && ((failure.of_report && !failure_->of_report) ||
                                 (is_success(code) && depends_on_failure(number)));
  if (!yields || !failure.searches) list(failure);
  if (yields) return;
  if (failure_ && failure_->searches && failure_->what != failure.what)
    std::erase(verdict_.failed, failure_->what);
  failure_ = failure;
}

void StepJudge::list(const Failure& failure) {
  auto& failed = verdict_.failed;
  if (is_success(failure.what.exit_code) || std::ranges::count(failed, failure.what) > 0) return;
  if (failed.size() < most_failed_steps) failed.push_back(failure.what);
}

StepVerdict StepJudge::conclude(std::int64_t shell_code) {
  if (begun_) end_begun_step(shell_code);
  // A search that found nothing is no failure unless the shell says so.
  if (failure_ && failure_->searches && shell_code == 0) {
    std::erase(verdict_.failed, failure_->what);
    failure_.reset();
  }
  const bool shell_decides = shell_code != 0 && shell_code != report_status_;
  if (failure_ && (!shell_decides || failure_->what.exit_code == shell_code)) {
    verdict_.deciding = failure_->what;
    auto& failed = verdict_.failed;
    if (failed.size() == most_failed_steps && std::ranges::count(failed, failure_->what) == 0)
      failed.pop_back();
    list(*failure_);
  }
  return verdict_;
}

}  // namespace palms::task
