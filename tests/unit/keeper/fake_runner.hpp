// A runner that starts nothing: the test says what the command prints and when it ends.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "runner/runner.hpp"

namespace palms::keeper::testing {

class FakeRunner final : public runner::Runner {
 public:
  Result<> start(const task::Contract& /*contract*/, const runner::Streams& streams,
                 Handlers given) override {
    calls.emplace_back("start");
    if (start_error) return fail(*start_error);
    handlers = std::move(given);
    handlers.on_forked({});
    return streams.output->write(prints);
  }
  void collect() override {
    if (const auto exit = std::exchange(unseen_exit, std::nullopt)) handlers.on_exit(*exit);
  }
  void stop(runner::StopManner /*manner*/) override { calls.emplace_back("stop"); }
  void clean_up() override { calls.emplace_back("clean_up"); }
  void stop_leftovers() override { calls.emplace_back("stop_leftovers"); }
  void end_kept_processes(runner::StopManner /*manner*/) override {}
  bool keeps_processes() const override { return false; }
  std::unique_ptr<runner::Helper> run_helper(const task::Contract& /*contract*/,
                                             const std::string& /*script*/, Millis /*limit*/,
                                             runner::Helper::OnDone on_done) override {
    end_helper = std::move(on_done);
    return std::make_unique<runner::Helper>();
  }
  std::vector<os::Process> processes() const override { return {}; }
  runner::Report report() const override { return {}; }

  std::string prints;
  std::optional<Error> start_error;
  std::optional<task::Exit> unseen_exit;

  std::vector<std::string> calls;
  Handlers handlers;
  runner::Helper::OnDone end_helper;
};

}  // namespace palms::keeper::testing
