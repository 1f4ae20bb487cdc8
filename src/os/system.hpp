// This process's surroundings: clocks, environment, folders and standard streams.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "base/time.hpp"
#include "os/file.hpp"

namespace palms::os {

// Names that this system takes for one variable, such as PATH and Path on Windows, are one key.
struct VariableOrder {
  bool operator()(const std::string& one, const std::string& other) const;
};
using Environment = std::map<std::string, std::string, VariableOrder>;

// Call first in main. Makes sure that the standard streams are open, and returns the arguments.
std::vector<std::string> start_program(int argc, char** argv);

// What a program that this one stands in for would have inherited. Names are as in "SIGHUP".
std::vector<std::string> signals_ignored_at_start();

WallTime wall_now();
// Time since some fixed point, not counting machine sleep.
Millis awake_now();
void pause_for(Millis duration);

Environment environment();
std::string variable(const char* name);  // empty when unset

std::string host_name();
std::string system_name();  // as `uname -sm` prints it

Result<std::string> current_folder();
Result<std::string> own_program();
std::string home_folder();
std::string default_state_folder();
std::string default_config_folder();
// Where a temporary folder may be made, the best place first.
std::vector<std::string> temporary_places();
// Fails unless the folder is this user's, and closes it to all others.
Result<> make_private(const std::string& folder);

// The first file of that name in a PATH-like list that can be run; empty when there is none.
std::string find_program(const std::string& name, std::string_view search_path);

// Never closed. A write to a closed pipe fails or ends the program, as SIGPIPE is set.
const File& standard_input();
const File& standard_output();
const File& standard_error();

}  // namespace palms::os
