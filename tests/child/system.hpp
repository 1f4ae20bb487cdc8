// What the test child needs from the system. Failures are thrown.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace palms::child {

// Returns the arguments. It also prevents core files, which a crash would leave in the workspace.
std::vector<std::string> start(int argc, char** argv);

std::optional<std::string> variable(const std::string& name);

// Under Wine three words: the pid on Linux, the pid on Windows, and the run's id or "-".
std::string own_pid();

// Blocks while another process holds an exclusive lock on the file.
void pass_gate(const std::string& path);

// These decide what the polite stop does to this process.
void ignore_stop();
void exit_on_stop(int code);

// Dies as a program does that touches a bad address.
[[noreturn]] void crash();

enum class Kinship {
  Child,     // an ordinary child that shares this process's output
  Detached,  // an orphan in a session of its own, with no output
};

// Starts the program and does not wait for it.
void spawn(std::vector<std::string> argv, Kinship kinship);

}  // namespace palms::child
