// The path by which configs name PALMS. It must outlast an upgrade and a cleaned cache, since a
// shell prefix that is missing breaks every shell call of an agent.
#pragma once

#include <string>
#include <string_view>

#include "agents/setup/clients.hpp"
#include "base/result.hpp"

namespace palms::agents::setup {

struct Program {
  std::string path;
  std::string copy_reason;  // when not empty, `path` is a copy that must be made first
};

// A stable path of this very program, with its links unresolved; or else that of the user's copy.
Result<Program> program_for(const Client& client);

std::string program_copy_path();
bool program_copy_is_current();
// Atomic. The folder must exist.
Result<> write_program_copy();

// Whether a path in a config names PALMS. Every result of program_for does.
bool is_palms(std::string_view program);

}  // namespace palms::agents::setup
