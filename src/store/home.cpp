#include "store/home.hpp"

#include <fmt/format.h>

#include <charconv>

#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/system.hpp"

namespace palms::store {

Home Home::locate() {
  auto folder = os::variable("PALMS_HOME");
  if (folder.empty()) return {os::default_state_folder(), os::default_config_folder()};
  if (!os::is_absolute(folder)) folder = os::join(os::current_folder().value_or(""), folder);
  return {folder, folder};
}

std::string Home::runs() const {
  return os::join(state, "runs");
}

std::string Home::run(std::string_view run_id) const {
  return os::join(runs(), run_id);
}

std::string Home::database() const {
  return os::join(state, "palms.db");
}

std::string Home::config_file() const {
  return os::join(config, "config.toml");
}

long long Home::stored_format() const {
  const auto text = os::read_file(os::join(state, "format"), 64).value_or("");
  long long found = 0;
  std::from_chars(text.data(), text.data() + text.size(), found);
  return found;
}

Result<> Home::prepare() const {
  if (state.empty()) return fail(Errc::NotFound, "there is no home folder; set HOME or PALMS_HOME");
  const auto found = stored_format();
  if (found > state_format) return fail(newer_format(*this, found));
  if (found != state_format) PALMS_TRY(os::make_folders(state));
  PALMS_TRY(os::make_private(state));
  if (found == state_format) return {};
  PALMS_TRY(os::make_folders(runs()));
  return os::replace_file(os::join(state, "format"), fmt::format("{}\n", state_format));
}

Error newer_format(const Home& home, long long found) {
  return {Errc::NewerFormat,
          fmt::format("the state folder {} has format {}, from a newer version of PALMS; this one "
                      "reads up to format {}. Upgrade PALMS, or set PALMS_HOME to another folder",
                      home.state, found, state_format)};
}

}  // namespace palms::store
