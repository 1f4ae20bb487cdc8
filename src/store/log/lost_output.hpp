#pragma once

#include <string>

#include "task/contract.hpp"
#include "task/record.hpp"

namespace palms::store {

// Fills in `output` and `log` for a run whose keeper died, from what it had stored.
void recover_output(const std::string& run_folder, const task::OutputPolicy& policy,
                    task::Record& record);

}  // namespace palms::store
