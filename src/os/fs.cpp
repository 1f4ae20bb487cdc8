#include "os/fs.hpp"

#include <fmt/format.h>

#include <chrono>
#include "os/error.hpp"
#include "os/file.hpp"
#include "os/fs_system.hpp"
#include "os/path.hpp"
#include "os/random.hpp"

namespace palms::os {
namespace {

// The type bits of libuv's st_mode, which are the same on every system.
constexpr std::uint64_t type_mask = 0170000;
constexpr std::uint64_t type_file = 0100000;
constexpr std::uint64_t type_folder = 0040000;
constexpr std::uint64_t type_link = 0120000;

auto time_of(const uv_timespec_t& time) {
  return std::chrono::sys_time<std::chrono::nanoseconds>(std::chrono::seconds(time.tv_sec) +
                                                         std::chrono::nanoseconds(time.tv_nsec));
}

FileInfo file_info(const uv_stat_t& stat) {
  FileInfo info{.permissions = static_cast<int>(stat.st_mode & 07777),
                .size = stat.st_size,
                .owner = stat.st_uid,
                .device = stat.st_dev,
                .inode = stat.st_ino,
                .modified = time_of(stat.st_mtim),
                .changed = time_of(stat.st_ctim)};
  const auto type = stat.st_mode & type_mask;
  if (type == type_file) info.kind = FileInfo::Kind::File;
  if (type == type_folder) info.kind = FileInfo::Kind::Folder;
  if (type == type_link) info.kind = FileInfo::Kind::Link;
  return info;
}

Result<> outcome_of(int code, std::string_view action, const std::string& path) {
  if (code < 0) return uv_failure(code, action, path);
  return {};
}

// Makes a libuv file call whose first argument is `path`.
template <typename Call, typename... Rest>
Result<> on_path(std::string_view action, FsRequest& request, Call call, const std::string& path,
                 Rest... rest) {
  return outcome_of(call(nullptr, &request, to_native(path).c_str(), rest..., nullptr), action,
                    path);
}

Result<std::string> write_beside(const std::string& path, std::string_view bytes) {
  auto draft = join(parent_of(path), fmt::format(".draft-{}", random_name(10)));
  if (auto written = write_file(draft, bytes); !written) {
    (void)remove_file(draft);
    return fail(written.error());
  }
  return draft;
}

}  // namespace

Result<FileInfo> info_of(const std::string& path) {
  FsRequest request;
  PALMS_TRY(on_path("find", request, uv_fs_stat, path));
  return file_info(request.statbuf);
}

Result<FileInfo> link_info_of(const std::string& path) {
  FsRequest request;
  PALMS_TRY(on_path("find", request, uv_fs_lstat, path));
  return file_info(request.statbuf);
}

bool exists(const std::string& path) {
  FsRequest request;
  return uv_fs_lstat(nullptr, &request, to_native(path).c_str(), nullptr) == 0;
}

Result<std::string> real_path(const std::string& path) {
  FsRequest request;
  PALMS_TRY(on_path("resolve", request, uv_fs_realpath, path));
  return from_native(static_cast<const char*>(request.ptr));
}

Result<std::string> read_link(const std::string& path) {
  FsRequest request;
  PALMS_TRY(on_path("read the link", request, uv_fs_readlink, path));
  return from_native(static_cast<const char*>(request.ptr));
}

Result<std::vector<std::string>> names_in(const std::string& folder) {
  FsRequest request;
  PALMS_TRY(on_path("list", request, uv_fs_scandir, folder, 0));
  std::vector<std::string> names;
  for (uv_dirent_t entry; uv_fs_scandir_next(&request, &entry) == 0;)
    names.emplace_back(entry.name);
  return names;
}

Result<std::string> read_file(const std::string& path, std::size_t max_bytes) {
  const auto file = File::open(path, File::Mode::Read);
  if (!file) return fail(file.error());
  auto bytes = file->read_all(max_bytes);
  if (!bytes) return fail(bytes.error().code, fmt::format("{}: {}", path, bytes.error().message));
  return bytes;
}

Result<> write_file(const std::string& path, std::string_view bytes) {
  const auto file = File::open(path, File::Mode::Overwrite);
  if (!file) return fail(file.error());
  auto written = file->write(bytes);
  if (!written) {
    return fail(written.error().code, fmt::format("{}: {}", path, written.error().message));
  }
  return {};
}

Result<> replace_file(const std::string& path, std::string_view bytes) {
  const auto draft = write_beside(path, bytes);
  if (!draft) return fail(draft.error());
  auto renamed = rename(*draft, path);
  if (!renamed) (void)remove_file(*draft);
  return renamed;
}

Result<> publish_file(const std::string& path, std::string_view bytes) {
  const auto draft = write_beside(path, bytes);
  if (!draft) return fail(draft.error());
  auto linked = outcome_of(move_if_absent(*draft, path), "publish", *draft);
  (void)remove_file(*draft);
  return linked;
}

Result<> make_folder(const std::string& path, int permissions) {
  FsRequest request;
  return on_path("create the folder", request, uv_fs_mkdir, path, permissions);
}

Result<> make_folders(const std::string& path, int permissions) {
  auto made = make_folder(path, permissions);
  if (!made && made.error().code == Errc::NotFound && parent_of(path) != path) {
    PALMS_TRY(make_folders(parent_of(path), permissions));
    made = make_folder(path, permissions);
  }
  if (made) return {};
  const auto info = info_of(path);
  if (info && info->kind == FileInfo::Kind::Folder) return {};
  if (made.error().code != Errc::Exists) return made;
  return fail(Errc::Denied, fmt::format("{} is not a folder", path));
}

Result<> make_link(const std::string& target, const std::string& path) {
  return outcome_of(link_to(target, path), "link to", target);
}

Result<> set_permissions(const std::string& path, int permissions) {
  FsRequest request;
  return on_path("set the permissions of", request, uv_fs_chmod, path, permissions);
}

Result<> rename(const std::string& from, const std::string& to) {
  return outcome_of(move_over(from, to), "rename", from);
}

Result<> remove_file(const std::string& path) {
  return outcome_of(unlink_file(path), "remove", path);
}

Result<> remove_folder(const std::string& path) {
  FsRequest request;
  return on_path("remove", request, uv_fs_rmdir, path);
}

Result<> remove_tree(const std::string& path) {
  const auto info = link_info_of(path);
  if (!info) return info.error().code == Errc::NotFound ? Result<>() : fail(info.error());
  const bool folder = info->kind == FileInfo::Kind::Folder;
  if (folder) {
    if ((info->permissions & 0700) != 0700) (void)set_permissions(path, 0700);
    for (const auto& name : names_in(path).value_or(std::vector<std::string>())) {
      PALMS_TRY(remove_tree(join(path, name)));
    }
  }
  auto removed = folder ? remove_folder(path) : remove_file(path);
  if (!removed && removed.error().code == Errc::NotFound) return {};
  return removed;
}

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
