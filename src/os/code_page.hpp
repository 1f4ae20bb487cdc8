// The encoding in which the system's own tools write, where that is not UTF-8.
#pragma once

#include <string>
#include <string_view>

namespace palms::os {

// Turns bytes into UTF-8.
using CodePage = std::string (*)(std::string_view bytes);

// That of the console which a command gets. Null where there is no such thing.
CodePage console_code_page();

}  // namespace palms::os
