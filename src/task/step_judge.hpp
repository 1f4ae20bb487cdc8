// Follows the exit codes of a script's steps, and finds the one that decides its verdict.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "shell/steps.hpp"
#include "task/record.hpp"

namespace palms::task {

struct StepVerdict {
  std::optional<FailedStep> deciding;  // absent: the shell's exit code stands by itself
  std::vector<FailedStep> failed;      // five at most, with the deciding one among them
  std::string cut_off;                 // work whose reader left first, so its code says nothing
  std::string unjudged;  // why the steps were not followed, where they should have been
};

// "`make` failed with exit code 2", for one step or more.
std::string describe_failed_steps(const std::vector<FailedStep>& steps);

class StepJudge {
 public:
  StepJudge(std::vector<shell::Step> steps, std::vector<std::int64_t> success_codes);

  // A line of a probe (shell/probes.hpp), or of the pipe helper:
  //   left STEP STAGE FLOODED    that reader has left while its writer was still there
  void take(std::string_view line);

  // Once the shell has exited by itself.
  StepVerdict conclude(std::int64_t shell_code);
  // For a shell that was stopped: no step decides.
  const StepVerdict& so_far() const { return verdict_; }

 private:
  struct Failure {
    FailedStep what;
    std::size_t step = 0;
    bool of_report = false;  // any later step that succeeds makes up for it
    bool searches = false;
  };
  struct Reader {
    std::size_t step = 0;
    std::map<std::size_t, bool> flooded;  // by stage
  };

  void on_began(std::size_t number);
  void on_ended(std::size_t number, std::int64_t status, std::vector<std::int64_t> codes);
  void end_begun_step(std::int64_t code);
  std::vector<bool> cut_off_stages(std::size_t number, std::span<const std::int64_t> codes) const;
  void on_success(std::size_t number, shell::Role role);
  void on_failure(std::size_t number, const shell::Stage& stage, std::int64_t code);
  bool is_success(std::int64_t code) const;
  bool depends_on_failure(std::size_t number) const;
  void list(const Failure& failure);

  std::vector<shell::Step> steps_;
  std::vector<std::int64_t> success_codes_;
  std::optional<std::size_t> begun_;  // the latest step, while it has not reported its end
  std::optional<Reader> left_;
  std::optional<Failure> failure_;  // that nothing has made up for
  std::int64_t report_status_ = 0;  // of the latest step, where that came from a report
  StepVerdict verdict_;
};

}  // namespace palms::task
