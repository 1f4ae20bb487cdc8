// The kept versions of a file. `path` is from the caller's folder, and the file need not exist.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "client/session.hpp"
#include "guard/workspace/user_file.hpp"
#include "store/journal/versions.hpp"

namespace palms::client {

// Newest first.
Result<std::vector<store::journal::Version>> file_history(Session& session,
                                                          const std::string& path);

// Errc::NotFound unless `version` is a kept one of this file.
Result<guard::Content> file_version(Session& session, const std::string& path,
                                    std::int64_t version);

// Makes the file as it was then, and keeps the version that this replaces.
Result<> restore_version(Session& session, const std::string& path, std::int64_t version);

}  // namespace palms::client
