// The script with which `sh` on the far machine becomes a relay, if need be from a copy of this
// program.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace palms::remote {

// When the script prints this, it reads the program from its input.
constexpr std::string_view upload_mark = "\npalms-send-the-program\n";

struct OwnProgram {
  std::string name;    // its version and hash, which is the name of the copy's folder
  std::string system;  // as `uname -sm` prints it
  std::size_t bytes = 0;
};

// It is one compound command, so the shell has read all of it before anything else is sent.
std::string bootstrap_script(const OwnProgram& program);

}  // namespace palms::remote
