// What the guard has to say in a run's `warnings`. It is kept in the run's folder, so it lasts as
// long as the run, and needs no database.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "store/run_folder.hpp"

namespace palms::guard {

// `warning` says what is not covered, and why. A repeated one is kept once, and only the first few.
void note_gap(const store::RunFolder& run, std::string_view warning);

// The agent edited this file, named from the workspace, while the run was at work.
void note_edit(const store::RunFolder& run, std::string_view path);

// Whether note_edit would add anything.
bool is_new_edit(const store::RunFolder& run, std::string_view path);
// The first few such files.
std::vector<std::string> edits_noted(const store::RunFolder& run);

// The journal has a conflict of this run, open or not.
void note_conflict(const store::RunFolder& run);
bool has_had_conflict(const store::RunFolder& run);

// The gaps; and for a run that succeeded, that edits may have put its result out of date.
std::vector<std::string> warnings_of(const store::RunFolder& run, bool succeeded);

}  // namespace palms::guard
