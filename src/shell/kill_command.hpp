// Tells from its text whether a shell command runs a program that kills processes.
#pragma once

#include <string_view>

namespace palms::shell {

// True for kill, pkill, killall, taskkill and Stop-Process in the place of a program: also with a
// path, behind a wrapper such as sudo, xargs or `find -exec`, and inside `sh -c`, eval, a trap or a
// substitution. False for a mention (`echo kill`), a probe (`kill -0`) and a listing (`kill -l`).
bool runs_kill(std::string_view script);

}  // namespace palms::shell
