// Changes this process's environment. No other thread may be running.
#pragma once

#include <string>

namespace palms::os {

void set_variable(const std::string& name, const std::string& value);
void unset_variable(const std::string& name);

}  // namespace palms::os
