#include "os/draft.hpp"

#include <utility>

#include "os/error.hpp"
#include "os/fs.hpp"
#include "os/fs_request.hpp"
#include "os/path.hpp"
#include "os/random.hpp"

namespace palms::os {

Draft::Draft(std::string path)
    : path_(std::move(path)), draft_(join(parent_of(path_), ".palms-draft-" + random_name(10))) {}

Draft::~Draft() {
  file_.close();
  (void)remove_file(draft_);
}

Result<> Draft::write(std::string_view bytes, const std::string& model) {
  PALMS_TRY(write(bytes, 0600));
  FsRequest old_file;
  if (uv_fs_stat(nullptr, &old_file, model.c_str(), nullptr) < 0) return {};
  const auto& wanted = old_file.statbuf;
  FsRequest request;
  const int code =
      uv_fs_fchown(nullptr, &request, file_.descriptor(), static_cast<uv_uid_t>(wanted.st_uid),
                   static_cast<uv_gid_t>(wanted.st_gid), nullptr);
  if (code < 0) return uv_failure(code, "keep the owner of", model);
  return set_permissions(draft_, static_cast<int>(wanted.st_mode & 07777));
}

Result<> Draft::write(std::string_view bytes, int permissions) {
  const auto written = File::open(draft_, File::Mode::CreateNew).and_then([&](File file) {
    file_ = std::move(file);
    return file_.write(bytes).and_then([&] { return file_.sync(); });
  });
  if (!written) return fail(written.error().code, path_ + ": " + written.error().message);
  return set_permissions(draft_, permissions);
}

Result<> Draft::publish() {
  file_.close();
  return rename(draft_, path_);
}

}  // namespace palms::os
