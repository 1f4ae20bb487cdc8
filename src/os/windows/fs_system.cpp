// The classic calls refuse to replace an open file, and keep a removed one's name until it is
// closed. Since Windows 10 1709 NTFS can do both as POSIX does, so that is tried first.
#include "os/fs_system.hpp"

#include <cstddef>
#include <cstring>
#include <vector>

#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/system.hpp"
#include "os/windows/win32.hpp"
#include "os/windows_paths.hpp"

namespace palms::os {
namespace {

// MinGW's headers lack these.
constexpr auto disposition_info_ex = static_cast<FILE_INFO_BY_HANDLE_CLASS>(21);
constexpr auto rename_info_ex = static_cast<FILE_INFO_BY_HANDLE_CLASS>(22);
constexpr DWORD at_once_as_posix = 0x1 | 0x2;

KernelHandle open_name(const std::string& path, DWORD flags) {
  return KernelHandle(CreateFileW(wide_path(path).c_str(), DELETE,
                                  FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                                  OPEN_EXISTING, FILE_FLAG_OPEN_REPARSE_POINT | flags, nullptr));
}

bool rename_as_posix(const std::string& from, const std::string& to) {
  const auto source = open_name(from, FILE_FLAG_BACKUP_SEMANTICS);
  const auto name = to_wide(windows::extended_path(full_path(to)));
  const auto name_bytes = name.size() * sizeof(wchar_t);
  std::vector<char> request(sizeof(FILE_RENAME_INFO) + name_bytes);
  // The flags share their place with ReplaceIfExists.
  std::memcpy(request.data(), &at_once_as_posix, sizeof at_once_as_posix);
  reinterpret_cast<FILE_RENAME_INFO*>(request.data())->FileNameLength =
      static_cast<DWORD>(name_bytes);
  std::memcpy(request.data() + offsetof(FILE_RENAME_INFO, FileName), name.data(), name_bytes);
  return source && SetFileInformationByHandle(source.get(), rename_info_ex, request.data(),
                                              static_cast<DWORD>(request.size()));
}

// A virus scanner or an indexer holds a new file for a moment, without letting it be moved.
int move_patiently(const std::string& from, const std::string& to, bool replace) {
  constexpr Millis longest_pause{256};
  for (Millis pause{1};; pause *= 2) {
    if (MoveFileExW(wide_path(from).c_str(), wide_path(to).c_str(),
                    replace ? MOVEFILE_REPLACE_EXISTING : 0))
      return 0;
    const DWORD error = GetLastError();
    const bool in_use = error == ERROR_ACCESS_DENIED || error == ERROR_SHARING_VIOLATION;
    if (in_use && replace && rename_as_posix(from, to)) return 0;
    if (!in_use || pause > longest_pause) return uv_translate_sys_error(static_cast<int>(error));
    pause_for(pause);
  }
}

}  // namespace

int move_over(const std::string& from, const std::string& to) {
  return move_patiently(from, to, true);
}

int move_if_absent(const std::string& from, const std::string& to) {
  return move_patiently(from, to, false);
}

int unlink_file(const std::string& path) {
  DWORD flags = at_once_as_posix;
  if (const auto file = open_name(path, 0);
      file && SetFileInformationByHandle(file.get(), disposition_info_ex, &flags, sizeof flags))
    return 0;
  FsRequest request;  // this also takes read-only files and links to folders
  return uv_fs_unlink(nullptr, &request, to_native(path).c_str(), nullptr);
}

// A link must say that it leads to a folder. A junction needs no privilege, but an absolute target.
int link_to(const std::string& target, const std::string& path) {
  const auto reached = info_of(join(parent_of(path), target));
  int flags = 0;
  if (reached && reached->kind == FileInfo::Kind::Folder)
    flags = is_absolute(target) ? UV_FS_SYMLINK_JUNCTION : UV_FS_SYMLINK_DIR;
  FsRequest request;
  return uv_fs_symlink(nullptr, &request, to_native(target).c_str(), to_native(path).c_str(), flags,
                       nullptr);
}

// The long form of a path serves instead.
FolderAlias alias_of(const std::string& folder) {
  return {File(), folder};
}

}  // namespace palms::os
