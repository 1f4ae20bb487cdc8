// The file calls that differ by system. Each returns 0 or a libuv code. For use inside os/.
#pragma once

#include <uv.h>
#include <string>

namespace palms::os {

// All three work while another process has the file open.
int move_over(const std::string& from, const std::string& to);
// UV_EEXIST when `to` is there. `from` may stay as a second name.
int move_if_absent(const std::string& from, const std::string& to);
int unlink_file(const std::string& path);

int link_to(const std::string& target, const std::string& path);

// One blocking libuv file call, cleaned up on leaving the scope.
struct FsRequest : uv_fs_t {
  FsRequest() : uv_fs_t{} {}
  FsRequest(const FsRequest&) = delete;
  FsRequest& operator=(const FsRequest&) = delete;
  ~FsRequest() { uv_fs_req_cleanup(this); }
};

}  // namespace palms::os
