#pragma once

#include <string>
#include <vector>

namespace palms::guard {

// "a.py, b.py, c.py, d.py, e.py and 7 more", on one line whatever the names hold.
std::string name_some(const std::vector<std::string>& paths);

}  // namespace palms::guard
