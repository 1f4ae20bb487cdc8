#include "os/draft.hpp"

#include <utility>

#include "base/hash.hpp"
#include "os/error.hpp"
#include "os/fs.hpp"
#include "os/fs_system.hpp"
#include "os/path.hpp"
#include "os/random.hpp"

namespace palms::os {
namespace {

std::string draft_prefix(const std::string& path) {
  return ".palms-draft-" + hash_of(path).substr(0, 8);
}

}  // namespace

Draft::Draft(std::string path)
    : path_(std::move(path)),
      draft_(join(parent_of(path_), draft_prefix(path_) + random_name(6))) {}

Draft::~Draft() {
  file_.close();
  (void)remove_file(draft_);
}

Result<> Draft::write(std::string_view bytes, const std::string& model) {
  const auto old_file = info_of(model);
  PALMS_TRY(write(bytes, old_file ? old_file->permissions : 0600));
  return take_owner_of(model);
}

Result<> Draft::take_owner_of(const std::string& model) {
  FsRequest old_file;
  if (uv_fs_stat(nullptr, &old_file, model.c_str(), nullptr) < 0) return {};
  const auto& wanted = old_file.statbuf;
  const auto own = info_of(draft_);
  PALMS_TRY(own);
  FsRequest request;
  const int code =
      uv_fs_fchown(nullptr, &request, file_.descriptor(), static_cast<uv_uid_t>(wanted.st_uid),
                   static_cast<uv_gid_t>(wanted.st_gid), nullptr);
  if (code < 0) return uv_failure(code, "keep the owner of", model);
  return set_permissions(draft_, own->permissions);  // a change of owner clears the setuid bit
}

Result<> Draft::write(std::string_view bytes, std::optional<int> permissions) {
  const auto written =
      File::open(draft_, File::Mode::CreateNew, permissions ? 0600 : 0666).and_then([&](File file) {
        file_ = std::move(file);
        return file_.write(bytes).and_then([&] { return file_.sync(); });
      });
  if (!written) return fail(written.error().code, path_ + ": " + written.error().message);
  return permissions ? set_permissions(draft_, *permissions) : Result<>();
}

void Draft::remove_abandoned(const std::string& path) {
  for (const auto& name : names_in(parent_of(path)).value_or(std::vector<std::string>())) {
    if (name.starts_with(draft_prefix(path))) (void)remove_file(join(parent_of(path), name));
  }
}

Result<> Draft::publish() {
  file_.close();
  return rename(draft_, path_);
}

}  // namespace palms::os
