#include "agents/setup/config_io.hpp"

#include <utility>

#include "os/draft.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"

namespace palms::agents::setup {

Result<Content> read_config(const std::string& path) {
  const auto info = os::info_of(path);
  if (!info && info.error().code == Errc::NotFound) return Content();
  PALMS_TRY(info);
  if (info->kind != os::FileInfo::Kind::File) return fail(Errc::BadInput, path + " is not a file");
  if (info->size > max_config_bytes) {
    return fail(Errc::BadInput, path + " is over the limit of 256 MiB");
  }
  auto text = os::read_file(path, max_config_bytes);
  PALMS_TRY(text);
  return Content(std::move(*text));
}

std::string target_of(std::string path) {
  constexpr int most_links = 40;
  for (int links = 0; links < most_links; ++links) {
    const auto next = os::read_link(path);
    if (!next) break;
    path = os::join(os::parent_of(path), *next);
  }
  return path;
}

std::string backup_path(const std::string& path) {
  return path + ".palms-backup";
}

Result<bool> swap_config(const std::string& path, const Content& before, const Content& after) {
  const auto target = target_of(path);
  os::Draft draft(target);
  if (after) PALMS_TRY(draft.write(*after, target));
  const auto now = read_config(path);
  PALMS_TRY(now);
  if (*now != before) return false;
  PALMS_TRY(after ? draft.publish() : os::remove_file(target));
  return true;
}

}  // namespace palms::agents::setup
