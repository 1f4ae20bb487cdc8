#include "guard/stage/survey.hpp"

#include <fmt/format.h>

#include <ranges>
#include <utility>

#include "base/text.hpp"
#include "guard/claims/glob.hpp"
#include "guard/workspace/git.hpp"
#include "guard/workspace/paths.hpp"
#include "guard/workspace/user_file.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/places.hpp"

namespace palms::guard {
namespace {

std::string rules_in(const std::string& file) {
  const auto snapshot = read_snapshot(file);
  if (!snapshot || !snapshot->content) return "";
  return decode_text(*snapshot->content).value_or(*snapshot->content);
}

std::string git_says(const std::string& folder, const std::vector<std::string>& arguments) {
  const auto answer = run_git(folder, arguments);
  return answer && answer->code == 0 ? answer->output : "";
}

class Surveyor {
 public:
  explicit Surveyor(SurveyPlan plan) : plan_(std::move(plan)) { add_rules("", plan_.outer_rules); }

  Result<Survey> run() {
    const auto names = os::names_in(plan_.root);
    if (!names) return fail(names.error());
    PALMS_TRY(read_folder("", *names, false));
    return std::move(found_);
  }

 private:
  struct Rule {
    Glob glob;
    std::size_t prefix;  // the length of its folder's path, with the slash
  };

  std::string whole(const std::string& path) const { return os::join(plan_.root, path); }

  void add_rules(const std::string& folder, std::string_view text) {
    for (const auto line : split(text, '\n')) {
      if (auto glob = Glob::parse(line))
        rules_.push_back({std::move(*glob), folder.empty() ? 0 : folder.size() + 1});
    }
  }

  void add_tracked(const std::string& folder) {
    const auto listed = git_says(whole(folder), {"ls-files", "-z", "--cached"});
    for (const auto name : split(listed, '\0')) {
      if (!name.empty()) plan_.kept.insert(os::join(folder, name));
    }
  }

  bool rules_ignore(std::string_view path, bool is_folder) const {
    for (const auto& rule : std::views::reverse(rules_)) {
      if (rule.glob.matches(path.substr(rule.prefix), is_folder)) return !rule.glob.negated();
    }
    return false;
  }

  Result<> read_folder(const std::string& folder, const std::vector<std::string>& names,
                       bool ignored) {
    const auto outer = static_cast<std::ptrdiff_t>(rules_.size());
    for (const auto& name : names) {
      if (name == ".gitignore") add_rules(folder, rules_in(whole(os::join(folder, name))));
      if (name == ".git" && !plan_.is_copy) add_tracked(folder);
    }
    for (const auto& name : names) {
      const auto path = os::join(folder, name);
      if (!plan_.skipped.contains(path)) PALMS_TRY(read_entry(path, ignored || name == ".git"));
    }
    rules_.erase(rules_.begin() + outer, rules_.end());
    return {};
  }

  Result<> read_entry(const std::string& path, bool in_ignored) {
    using enum Entry::Kind;
    const auto entry = entry_at(whole(path));
    if (!entry) return leave_unread(path, entry.error());
    if (entry->kind == Absent) return {};
    const bool ignored = in_ignored || rules_ignore(path, entry->kind == Folder);
    const bool kept = plan_.kept.contains(path) || has_path_inside(plan_.kept, path);
    if (entry->kind == Other || (ignored && !kept)) {
      found_.ignored.push_back(path);
      return {};
    }
    PALMS_TRY(count(*entry));
    if (entry->kind == Folder) return read_subfolder(path, *entry, ignored, kept);
    if (plan_.is_copy && entry->kind == File && (entry->mode & 0400) == 0)
      PALMS_TRY(os::set_permissions(whole(path), entry->mode | 0400));
    found_.entries.emplace(path, *entry);
    return {};
  }

  Result<> read_subfolder(const std::string& path, const Entry& entry, bool ignored, bool kept) {
    if (plan_.is_copy) PALMS_TRY(os::set_permissions(whole(path), entry.mode));
    const auto names = os::names_in(whole(path));
    if (!names) return leave_unread(path, names.error());
    const auto ignored_before = found_.ignored.size();
    PALMS_TRY(read_folder(path, *names, ignored));
    // A new folder with only ignored files in it, as a tool's cache is, is no write.
    if (plan_.is_copy && !kept && !names->empty() && !has_path_inside(found_.entries, path)) {
      found_.ignored.resize(ignored_before);
      found_.ignored.push_back(path);
    } else {
      found_.entries.emplace(path, entry);
    }
    return {};
  }

  // In the copy, what is not listed counts as deleted, so no doubt may pass there.
  Result<> leave_unread(const std::string& path, const Error& error) {
    if (plan_.is_copy) return fail(error);
    if (error.code != Errc::NotFound) found_.unreadable.push_back(path);
    return {};
  }

  Result<> count(const Entry& entry) {
    const bool folder = entry.kind == Entry::Kind::Folder;
    if (++(folder ? folders_ : files_) > plan_.max_files) {
      return fail(Errc::BadInput, fmt::format("more than {},000 {}", plan_.max_files / 1000,
                                              folder ? "folders" : "files"));
    }
    bytes_ += entry.size;
    if (bytes_ <= plan_.max_bytes) return {};
    return fail(Errc::BadInput, fmt::format("more than {} GiB of files", plan_.max_bytes >> 30));
  }

  SurveyPlan plan_;
  Survey found_;
  std::vector<Rule> rules_;  // the later outranks the earlier
  std::uint64_t files_ = 0;
  std::uint64_t folders_ = 0;
  std::uint64_t bytes_ = 0;
};

}  // namespace

Result<Survey> survey(SurveyPlan plan) {
  return Surveyor(std::move(plan)).run();
}

std::string outer_rules_of(const std::string& workspace) {
  if (!os::exists(os::join(workspace, ".git"))) return "";
  const auto rules_at = [&](const std::vector<std::string>& question, const std::string& usual) {
    const std::string answer(trim(git_says(workspace, question)));
    return rules_in(resolve_path(workspace, answer.empty() ? usual : answer)) + "\n";
  };
  return rules_at({"config", "--path", "core.excludesFile"},
                  os::join(os::xdg_config_folder(), "git/ignore")) +
         rules_at({"rev-parse", "--git-path", "info/exclude"}, ".git/info/exclude");
}

}  // namespace palms::guard
