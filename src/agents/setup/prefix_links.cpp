#include "agents/setup/prefix_links.hpp"

#include <algorithm>
#include <vector>

#include "agents/prefix/prefix.hpp"
#include "agents/prefix/shell_link.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/places.hpp"

namespace palms::agents::setup {
namespace {

std::string links_folder() {
  return os::join(os::user_data_folder(), "palms/prefix");
}

std::vector<std::string> link_paths() {
  std::vector<std::string> paths{prefix_link(), prefix_value()};
  for (const auto name : shell_link_names) paths.push_back(shell_link(name));
  return paths;
}

}  // namespace

std::string prefix_link() {
  return os::join(links_folder(), "palms");
}

std::string shell_link(std::string_view name) {
  return os::join(links_folder(), name);
}

std::string prefix_value() {
  return os::join(links_folder(), prefix_link_name);
}

bool prefix_links_lead_to(const std::string& program) {
  return std::ranges::all_of(
      link_paths(), [&](const std::string& link) { return os::read_link(link) == program; });
}

Result<> write_prefix_links(const std::string& program, InstallRecord& installed) {
  PALMS_TRY(installed.make_folders(links_folder()));
  for (const auto& link : link_paths()) {
    const auto draft = link + ".new";
    (void)os::remove_file(draft);
    PALMS_TRY(os::make_link(program, draft));
    PALMS_TRY(os::rename(draft, link));
    installed.made.insert(link);
  }
  return {};
}

void remove_prefix_links(InstallRecord& installed) {
  for (const auto& link : link_paths()) {
    installed.made.erase(link);
    if (os::read_link(link)) (void)os::remove_file(link);
  }
  installed.remove_own_folders(links_folder());
}

}  // namespace palms::agents::setup
