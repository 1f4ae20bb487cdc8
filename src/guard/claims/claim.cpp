#include "guard/claims/claim.hpp"

#include <algorithm>
#include <string_view>

#include "guard/claims/shell_paths.hpp"
#include "guard/workspace/glob.hpp"
#include "guard/workspace/paths.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "shell/unwrap.hpp"

namespace palms::guard {
namespace {

constexpr int most_links_in_a_row = 40;

bool lies_in(const std::string& workspace, const std::string& path) {
  return is_inside(os::comparable(workspace), os::comparable(path));
}

// `glob` as read in `folder`, rewritten for the workspace with its leading plain parts resolved.
std::string rooted_glob(const std::string& workspace, const std::string& folder,
                        const std::string& glob) {
  const auto special = glob.find_first_of("*?[\\");
  const auto plain = special == std::string::npos ? glob.size() : glob.rfind('/', special) + 1;
  const auto start = Edited(resolve_path(folder, glob.substr(0, plain))).file;
  const auto rest = plain < glob.size() ? "/" + glob.substr(plain) : glob.ends_with('/') ? "/" : "";
  if (os::comparable(start) == os::comparable(workspace)) return rest.size() > 1 ? rest : "*";
  if (!lies_in(workspace, start)) return "";
  return "/" + glob_for(relative_to(os::comparable(workspace), os::comparable(start))) + rest;
}

// A glob with a folder in it may be meant from the workspace or from `cwd`. It counts for both,
// since a claim that silently missed its file would be the worse mistake.
std::vector<Glob> declared_globs(const store::Manifest& manifest, const Edited& edit) {
  const auto& workspace = manifest.workspace;
  std::vector<Glob> globs;
  for (const auto& stored : *manifest.contract.guard.writes) {
    const auto written = store::claim_for_path(store::claim_for_path(stored, edit.file), edit.name);
    if (!Glob::parse(written)) continue;
    const std::string sign = written.starts_with('!') ? "!" : "";
    const auto glob = written.substr(sign.size());
    std::vector<std::string> forms{glob, rooted_glob(workspace, manifest.contract.cwd, glob)};
    if (glob != "." && !glob.starts_with("./"))
      forms.push_back(
          rooted_glob(workspace, workspace, glob.substr(glob.starts_with('/') ? 1 : 0)));
    for (const auto& form : forms) {
      if (auto parsed = Glob::parse(sign + os::comparable(form))) globs.push_back(*parsed);
    }
  }
  return globs;
}

// The last glob that covers it decides, so "!" can free a file inside a claimed folder.
bool is_declared(const std::vector<Glob>& globs, const std::string& workspace,
                 const std::string& path) {
  if (!lies_in(workspace, path)) return false;
  const auto relative = relative_to(os::comparable(workspace), os::comparable(path));
  const auto last = std::find_if(globs.rbegin(), globs.rend(),
                                 [&](const Glob& glob) { return glob.covers(relative); });
  return last != globs.rend() && !last->negated();
}

// The existing files among the words of its command.
std::vector<std::string> files_named_by(const task::Contract& contract) {
  std::vector<std::string> files;
  ShellFolder shell(contract.cwd);
  for (const auto& command : shell::unwrapped(task::commands_of(contract))) {
    const auto folder = shell.visit(command);
    auto words = command.redirected_to;
    if (!command.words.empty())
      words.insert(words.end(), command.words.begin() + 1, command.words.end());
    for (const auto& word : words) {
      for (const auto& path : paths_of_word(folder, word)) {
        if (const auto file = os::real_path(path)) files.push_back(os::comparable(*file));
      }
    }
  }
  return files;
}

}  // namespace

Edited::Edited(const std::string& absolute_path)
    : name(resolve_entry({}, absolute_path)), file(name) {
  // One link at a time, since the last may lead to a file that is not there yet.
  for (int count = 0; count < most_links_in_a_row; ++count) {
    const auto target = os::read_link(file);
    if (!target) break;
    file = resolve_path(os::parent_of(file), *target);
  }
}

bool Edited::is_in(const std::string& workspace) const {
  return lies_in(workspace, file) || lies_in(workspace, name);
}

std::vector<std::string> claimed_among(const store::Manifest& manifest,
                                       std::span<const Edited> edits) {
  const auto& guard = manifest.contract.guard;
  std::vector<std::string> claimed;
  if (guard.mode == task::GuardMode::Off) return claimed;
  const bool by_name = !guard.writes && guard.on_edit == task::OnEdit::Cancel &&
                       guard.mode != task::GuardMode::Stage &&
                       !manifest.contract.exit_criteria.until_stopped;
  const auto named = by_name ? files_named_by(manifest.contract) : std::vector<std::string>();
  for (const auto& edit : edits) {
    const auto globs = guard.writes ? declared_globs(manifest, edit) : std::vector<Glob>();
    for (const auto& path : {edit.file, edit.name}) {
      if (!is_declared(globs, manifest.workspace, path) &&
          std::ranges::count(named, os::comparable(path)) == 0) {
        continue;
      }
      claimed.push_back(relative_to(manifest.workspace, path));
      break;
    }
  }
  return claimed;
}

}  // namespace palms::guard
