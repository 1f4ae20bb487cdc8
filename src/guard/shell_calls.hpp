// When agents' latest shell calls ran. One of them may have undone an edit on purpose.
#pragma once

#include <string>
#include <vector>

#include "guard/blame.hpp"
#include "guard/scope.hpp"
#include "store/sqlite.hpp"

namespace palms::guard {

void add_shell_call(store::Sqlite& database, const Scope& scope, const std::string& call);
void end_shell_call(store::Sqlite& database, const std::string& caller, const std::string& call);
void end_shell_calls(store::Sqlite& database, const std::string& caller);

// Those made in a workspace that holds the file, and those of its editor.
std::vector<Period> shell_calls_near(store::Sqlite& database, const std::string& path,
                                     const std::string& editor);

}  // namespace palms::guard
