// A script's steps, as far as its text tells what their exit codes mean.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace palms::shell {

enum class Role {
  Silent,  // echo, export: its exit code says nothing
  Report,  // tail, grep, ls: it can fail, and never makes up for work that failed
  Setup,   // cd, a subshell: it fails as work does, and its success makes up for nothing
  Work,
};

// One command of a pipeline.
struct Stage {
  std::string command;  // as written, without redirections
  Role role = Role::Work;
  int answer = 0;              // an exit code that means "no", and is no failure here
  bool searches = false;       // even where its "no" counts, it is not worth a mention later
  bool reads_all = false;      // it prints only after the end of its input
  bool relays_signal = false;  // wait: a code above 128 is the script's own kill
};

// One pipeline. Steps are numbered in the order of the text.
struct Step {
  std::vector<Stage> stages;
  bool handled = false;  // the script deals with a failure: it is a condition, or "||" follows
  bool piped = false;    // it is part of a stage that writes into a pipe
  bool in_function = false;
  bool calls_function = false;
  bool accepts = false;                    // exit 0, return 0
  std::optional<std::size_t> copy_before;  // the stage before which PALMS has added one of its own
  // The steps that follow it after "&&", as ranges from a first to a past-the-last number.
  std::vector<std::pair<std::size_t, std::size_t>> dependents;
};

}  // namespace palms::shell
