// The file calls that differ by system. Each returns 0 or a libuv code. For use inside os/.
#pragma once

#include <string>

namespace palms::os {

// All three work while another process has the file open.
int move_over(const std::string& from, const std::string& to);
// UV_EEXIST when `to` is there. `from` may stay as a second name.
int move_if_absent(const std::string& from, const std::string& to);
int unlink_file(const std::string& path);

int link_to(const std::string& target, const std::string& path);

}  // namespace palms::os
