#include "os/fs_system.hpp"

namespace palms::os {

int move_over(const std::string& from, const std::string& to) {
  FsRequest request;
  return uv_fs_rename(nullptr, &request, from.c_str(), to.c_str(), nullptr);
}

int move_if_absent(const std::string& from, const std::string& to) {
  FsRequest request;
  return uv_fs_link(nullptr, &request, from.c_str(), to.c_str(), nullptr);
}

int unlink_file(const std::string& path) {
  FsRequest request;
  return uv_fs_unlink(nullptr, &request, path.c_str(), nullptr);
}

int link_to(const std::string& target, const std::string& path) {
  FsRequest request;
  return uv_fs_symlink(nullptr, &request, target.c_str(), path.c_str(), 0, nullptr);
}

}  // namespace palms::os
