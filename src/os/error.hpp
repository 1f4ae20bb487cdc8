// Turns the system's error numbers into Errors. For use inside os/.
#pragma once

#include <string_view>

#include "base/result.hpp"

namespace palms::os {

// "cannot ACTION SUBJECT: cause", from one of libuv's negative codes.
tl::unexpected<Error> uv_failure(int code, std::string_view action, std::string_view subject = {});

// The same from an errno value, or on Windows from GetLastError's.
tl::unexpected<Error> system_failure(int code, std::string_view action,
                                     std::string_view subject = {});

}  // namespace palms::os
