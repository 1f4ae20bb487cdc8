// A run's secrets, and the form of its contract that may be stored and shown.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "task/contract.hpp"

namespace palms::store {

// From this process's environment and from the contract: its variables, its command line, and the
// files of variables that its command names or that lie in its folder.
std::vector<std::string> secrets_of(const task::Contract& contract,
                                    std::vector<std::string> known = {});

struct MaskedContract {
  task::Contract contract;
  std::vector<std::string> fields;  // those that changed, such as "script" or "env.DB_PASS"
};

// What other processes act on is never masked: names, folders, the shell and the stop signal. A
// secret in a claim gives way to its length and hash, so that the claim still holds.
MaskedContract masked(task::Contract contract, const std::vector<std::string>& secrets);

// A stored glob of `guard.writes` as it was given, as far as `path` holds its secrets.
std::string claim_for_path(std::string glob, std::string_view path);

// Whether masking `text` could have given `masked`.
bool could_be_masked_as(std::string_view text, std::string_view masked);

}  // namespace palms::store
