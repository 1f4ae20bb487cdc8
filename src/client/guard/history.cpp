#include "client/guard/history.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "client/guard/guard_session.hpp"
#include "guard/workspace/paths.hpp"
#include "store/index/state.hpp"

namespace palms::client {

Result<std::vector<store::journal::Version>> file_history(Session& session,
                                                          const std::string& path) {
  PALMS_TRY(store::refuse_newer_format(store::Home::locate()));
  PALMS_TRY(session.state());
  session.guard().recheck();
  std::vector<store::journal::Version> versions;
  PALMS_TRY(session.guard().journal()->read([&](store::Sqlite& database) {
    versions = store::journal::versions_of(database, guard::resolve_path(session.folder(), path));
  }));
  return versions;
}

Result<guard::Content> file_version(Session& session, const std::string& path,
                                    std::int64_t version) {
  const auto versions = file_history(session, path);
  PALMS_TRY(versions);
  if (std::ranges::find(*versions, version, &store::journal::Version::id) == versions->end()) {
    return fail(
        Errc::NotFound,
        fmt::format("no version {0} of {1} is kept; `palms history {1}` lists those that are",
                    version, shell_quote(path)));
  }
  std::optional<guard::Content> content;
  PALMS_TRY(session.guard().journal()->read(
      [&](store::Sqlite& database) { content = store::journal::content_of(database, version); }));
  if (!content)
    return fail(Errc::Damaged, fmt::format("version {} of {} is damaged", version, path));
  return std::move(*content);
}

Result<> restore_version(Session& session, const std::string& path, std::int64_t version) {
  const auto content = file_version(session, path, version);
  PALMS_TRY(content);
  auto& journal = *session.guard().journal();
  const auto whole = guard::resolve_path(session.folder(), path);
  const auto current = guard::read_snapshot(whole);
  if (!current) {
    return fail(current.error().code, fmt::format("{}, so it cannot be kept; move it away first",
                                                  current.error().message));
  }
  if (current->content == *content) return {};
  std::optional<int> permissions;
  PALMS_TRY(journal.read([&](store::Sqlite& database) {
    if (!current->content) permissions = store::journal::permissions_of(database, version);
  }));
  return journal.change_file(whole, *current, *content, permissions);
}

}  // namespace palms::client
