// A lock on a file that the system frees when its last holder ends, however that ends.
#pragma once

#include <string>

#include "base/result.hpp"
#include "os/file.hpp"

namespace palms::os {

// Creates the file if need be, and waits for the lock. It is held until every copy of the result
// is closed, so a process that inherits the result holds it too.
Result<File> take_lock(const std::string& path);
// The same, but Errc::Exists when it is held.
Result<File> try_lock(const std::string& path);

// Probes share the lock, so that one never mistakes another for its holder. A file that is not
// there is not locked; any other doubt is an error.
Result<bool> is_locked(const std::string& path);

}  // namespace palms::os
