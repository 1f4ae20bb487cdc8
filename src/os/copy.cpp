#include "os/copy.hpp"

#include <chrono>

#include "os/error.hpp"
#include "os/fs.hpp"
#include "os/fs_request.hpp"
#include "os/native_path.hpp"

namespace palms::os {

Result<> copy_file(const std::string& from, const std::string& to) {
  const auto info = info_of(from);
  PALMS_TRY(info);
  FsRequest copying;
  int code = uv_fs_copyfile(nullptr, &copying, to_native(from).c_str(), to_native(to).c_str(),
                            UV_FS_COPYFILE_EXCL | UV_FS_COPYFILE_FICLONE, nullptr);
  if (code < 0) return uv_failure(code, "copy", from);
  const auto time = std::chrono::duration<double>(info->modified.time_since_epoch()).count();
  FsRequest dating;
  code = uv_fs_utime(nullptr, &dating, to_native(to).c_str(), time, time, nullptr);
  if (code < 0) return uv_failure(code, "set the time of", to);
  return {};
}

}  // namespace palms::os
