#pragma once

#include <cstddef>
#include <string>

namespace palms::os {

// `length` unguessable lower-case letters and digits, five bits each. Look-alikes are left out.
std::string random_name(std::size_t length);

}  // namespace palms::os
