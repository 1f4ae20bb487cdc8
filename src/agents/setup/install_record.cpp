#include "agents/setup/install_record.hpp"

#include <utility>

#include "base/json.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/places.hpp"
#include "store/home.hpp"

namespace palms::agents::setup {
namespace {

std::string install_record_path(const store::Home& home) {
  return os::join(home.state, "setup.json");
}

}  // namespace

InstallRecord InstallRecord::load() {
  const auto text = os::read_file(install_record_path(store::Home::locate()), max_request_bytes);
  const auto stored = parse_json(text.value_or("")).value_or(Json());
  InstallRecord installed;
  for (const auto& path : texts_of(stored, "made")) installed.made.insert(path);
  for (const auto& path : texts_of(stored, "configs")) installed.configs.insert(path);
  return installed;
}

Result<> InstallRecord::save() const {
  const auto home = store::Home::locate();
  const bool empty = made.empty() && configs.empty();
  if (empty && !os::exists(install_record_path(home))) return {};
  PALMS_TRY(home.prepare());
  if (empty) return os::remove_file(install_record_path(home));
  return os::replace_file(install_record_path(home),
                          dump_json({{"made", made}, {"configs", configs}}, 2));
}

Result<> InstallRecord::make_folders(const std::string& folder) {
  if (os::exists(folder) || os::parent_of(folder) == folder) return {};
  PALMS_TRY(make_folders(os::parent_of(folder)));
  PALMS_TRY(os::make_folders(folder));
  made.insert(folder);
  return {};
}

void InstallRecord::remove_folders(std::string folder) {
  while (made.contains(folder) && (os::remove_folder(folder) || !os::exists(folder))) {
    made.erase(folder);
    folder = os::parent_of(folder);
  }
}

void InstallRecord::remove_own_folders(std::string folder) {
  for (; folder.starts_with(os::join(os::user_data_folder(), "palms"));
       folder = os::parent_of(folder)) {
    if (!os::remove_folder(folder) && os::exists(folder)) return;
    made.erase(folder);
  }
  remove_folders(std::move(folder));
}

}  // namespace palms::agents::setup
