// When agents' latest shell calls ran, and which files they plainly write. One of them may have
// undone an edit on purpose.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "guard/journal/blame.hpp"
#include "guard/journal/scope.hpp"
#include "store/index/sqlite.hpp"

namespace palms::guard {

void add_shell_call(store::Sqlite& database, const Scope& scope, const std::string& call);
void end_shell_call(store::Sqlite& database, const std::string& caller, const std::string& call);
void end_shell_calls(store::Sqlite& database, const std::string& caller);

struct ShellWrite {
  std::string path;
  std::int64_t version = 0;  // before the call
  WallTime began;
};
void add_shell_write(store::Sqlite& database, const std::string& caller, const std::string& call,
                     const ShellWrite& write);
// They are forgotten with that.
std::vector<ShellWrite> take_shell_writes(store::Sqlite& database, const std::string& caller,
                                          const std::string& call);

// Those made in a workspace that holds the file, and those of its editor.
std::vector<Period> shell_calls_near(store::Sqlite& database, const std::string& path,
                                     const std::string& editor);

}  // namespace palms::guard
