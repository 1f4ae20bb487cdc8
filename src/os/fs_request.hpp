// One blocking libuv file call, cleaned up on leaving the scope. For use inside os/.
#pragma once

#include <uv.h>

namespace palms::os {

struct FsRequest : uv_fs_t {
  FsRequest() : uv_fs_t{} {}
  FsRequest(const FsRequest&) = delete;
  FsRequest& operator=(const FsRequest&) = delete;
  ~FsRequest() { uv_fs_req_cleanup(this); }
};

}  // namespace palms::os
