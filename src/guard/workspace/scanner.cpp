#include "guard/workspace/scanner.hpp"

#include <optional>
#include <ranges>

#include "base/text.hpp"
#include "guard/workspace/git.hpp"
#include "guard/workspace/paths.hpp"
#include "guard/workspace/user_file.hpp"
#include "os/path.hpp"
#include "os/places.hpp"
#include "store/slurm_job.hpp"

namespace palms::guard {
namespace {

std::string rules_in(const std::string& file) {
  const auto snapshot = read_snapshot(file);
  if (!snapshot || !snapshot->content) return "";
  return decode_text(*snapshot->content).value_or(*snapshot->content);
}

std::vector<Glob> parse_rules(std::string_view text) {
  std::vector<Glob> rules;
  for (const auto line : split(text, '\n')) {
    if (auto glob = Glob::parse(line)) rules.push_back(std::move(*glob));
  }
  return rules;
}

// The last rule that matches decides.
std::optional<bool> ignored_by(const std::vector<Glob>& rules, std::string_view path,
                               bool is_folder) {
  for (const auto& rule : std::views::reverse(rules)) {
    if (rule.matches(path, is_folder)) return !rule.negated();
  }
  return std::nullopt;
}

}  // namespace

std::string outer_rules_of(const std::string& workspace) {
  if (!os::exists(os::join(workspace, ".git"))) return "";
  const auto rules_at = [&](const std::vector<std::string>& question, const std::string& usual) {
    const std::string answer(trim(git_output(workspace, question)));
    return rules_in(resolve_path(workspace, answer.empty() ? usual : answer)) + "\n";
  };
  return rules_at({"config", "--path", "core.excludesFile"},
                  os::join(os::xdg_config_folder(), "git/ignore")) +
         rules_at({"rev-parse", "--git-path", "info/exclude"}, ".git/info/exclude");
}

std::string folder_of(const std::string& path) {
  const auto slash = path.rfind('/');
  return slash == std::string::npos ? "" : path.substr(0, slash);
}

std::string Scanner::absolute(const std::string& path) const {
  return path.empty() ? root_ : os::join(root_, path);
}

void Scanner::set_outer_rules(const std::string& top, std::string_view text) {
  outer_rules_[top] = parse_rules(text);
}

bool Scanner::rules_ignore(const std::string& path, bool is_folder) {
  const auto name = os::file_name_of(path);
  if (name == ".git" || name.starts_with(store::job_folder_prefix)) return true;
  for (auto folder = path; !folder.empty();) {
    folder = folder_of(folder);
    const auto below = std::string_view(path).substr(folder.empty() ? 0 : folder.size() + 1);
    const auto [rules, is_new] = folder_rules_.try_emplace(folder);
    if (is_new) rules->second = parse_rules(rules_in(os::join(absolute(folder), ".gitignore")));
    if (const auto ignored = ignored_by(rules->second, below, is_folder)) return *ignored;
    if (const auto outer = outer_rules_.find(folder); outer != outer_rules_.end())
      return ignored_by(outer->second, below, is_folder).value_or(false);
  }
  return false;
}

Result<> Scanner::scan(const std::string& path) {
  bool in_ignored = false;
  for (auto folder = folder_of(path); !folder.empty() && !in_ignored; folder = folder_of(folder))
    in_ignored = rules_ignore(folder, true);
  return visit(path, in_ignored);
}

Result<> Scanner::visit(const std::string& path, bool in_ignored) {
  if (is_skipped(path)) return {};
  const auto info = os::link_info_of(absolute(path));
  if (!info) return on_unreadable(path, info.error());
  const bool is_folder = info->kind == os::FileInfo::Kind::Folder;
  if (!is_folder && is_kept(path, false)) return on_file(path, *info);
  const bool ignored = in_ignored || rules_ignore(path, is_folder);
  if (ignored && !(is_folder && is_kept(path, true))) {
    on_ignored(path);
    return {};
  }
  if (!is_folder) return on_file(path, *info);
  folder_rules_.erase(path);  // it may be another folder by now
  const auto names = on_folder(path, *info);
  PALMS_TRY(names);
  for (const auto& name : *names) PALMS_TRY(visit(os::join(path, name), ignored));
  after_folder(path);
  return {};
}

}  // namespace palms::guard
