#include "guard/workspace/user_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "guard/workspace/glob.hpp"
#include "guard/workspace/paths.hpp"
#include "os/draft.hpp"
#include "os/file.hpp"
#include "os/file_use.hpp"
#include "os/path.hpp"
#include "os/system.hpp"

namespace palms::guard {
namespace {

constexpr int most_read_attempts = 3;

bool is_missing(const std::string& path, const Error& error) {
  if (error.code == Errc::NotFound) return true;
  const auto parent = os::info_of(os::parent_of(path));
  return parent && parent->kind == os::FileInfo::Kind::File;
}

tl::unexpected<Error> changed_again(const std::string& path) {
  return fail(Errc::Exists, fmt::format("{} is being changed; repeat the call", path));
}

Result<> check_unchanged(const std::string& path, const Snapshot& expected) {
  const auto now = read_snapshot(path, expected.content ? expected.content->size() : 0);
  if (!now || now->content != expected.content) return changed_again(path);
  return {};
}

}  // namespace

Result<Snapshot> read_snapshot(const std::string& path, std::size_t max_bytes) {
  for (int attempt = 0; attempt < most_read_attempts; ++attempt) {
    const auto read_at = os::wall_now();
    const auto info = os::link_info_of(path);
    if (!info && is_missing(path, info.error())) return Snapshot{.read_at = read_at};
    if (!info) return fail(info.error());
    if (info->kind != os::FileInfo::Kind::File)
      return fail(Errc::Unsupported, fmt::format("{} is not a plain file", path));
    if (info->size > max_bytes)
      return fail(Errc::BadInput, fmt::format("{} is over {} MiB", path, max_bytes >> 20));
    auto bytes = os::read_file_unnoticed(path, max_bytes);
    const auto after = os::link_info_of(path);
    if (!after || stamp_of(*after) != stamp_of(*info)) continue;
    if (!bytes) return fail(bytes.error());
    return Snapshot{std::move(*bytes), *info, read_at};
  }
  return changed_again(path);
}

bool may_hold_secrets(const std::string& path, std::string_view content) {
  constexpr std::string_view patterns =
      ".env* *.env *.env.* .dev.vars *secret* *credential* *password* *token *.token *.pem *.key "
      "*.p8 *.p12 *.pfx *.jks *.keystore *.kdbx id_rsa id_dsa id_ecdsa id_ed25519 .netrc .npmrc "
      ".pypirc .pgpass .my.cnf .htpasswd auth.json *kubeconfig* *.tfvars *.tfstate*";
  const auto name = lower_ascii(os::file_name_of(path));
  return content.find("PRIVATE KEY-----") != std::string_view::npos ||
         std::ranges::any_of(split(patterns, ' '),
                             [&](std::string_view pattern) { return name_matches(pattern, name); });
}

std::string stamp_of(const os::FileInfo& info) {
  return fmt::format("{}:{}:{}:{}", info.inode, info.size, info.modified.time_since_epoch().count(),
                     info.changed.time_since_epoch().count());
}

Result<> replace_user_file(const std::string& path, const Snapshot& expected,
                           const Content& content, std::optional<int> permissions) {
  const auto folder = os::parent_of(path);
  if (const auto real = resolve_path(folder, "."); real != folder)
    return fail(Errc::Denied, fmt::format("{} leads through a link to {}", folder, real));
  if (!content) {
    PALMS_TRY(check_unchanged(path, expected));
    return expected.content ? os::remove_file(path) : Result<>();
  }
  if (!permissions && expected.content) permissions = expected.info.permissions;
  PALMS_TRY(os::make_folders(folder, 0777));
  os::Draft draft(path);
  PALMS_TRY(draft.write(*content, permissions));
  (void)draft.take_owner_of(path);
  PALMS_TRY(check_unchanged(path, expected));
  return draft.publish();
}

}  // namespace palms::guard
