#include "guard/claims/claim.hpp"

#include <algorithm>
#include <string_view>

#include "guard/claims/glob.hpp"
#include "guard/claims/inferred.hpp"
#include "guard/workspace/paths.hpp"
#include "os/file.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"

namespace palms::guard {
namespace {

constexpr int most_links_in_a_row = 40;

std::string refusal_mark(const store::RunFolder& run) {
  return os::join(run.path(), "claim-refused");
}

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

Claim declared_claim(const store::Manifest& manifest, std::span<const Edited> edits) {
  Claim claim{.declared = true};
  for (const auto& edit : edits) {
    const auto globs = declared_globs(manifest, edit);
    for (const auto& path : {edit.file, edit.name}) {
      if (!is_declared(globs, manifest.workspace, path)) continue;
      claim.edited.push_back(relative_to(manifest.workspace, path));
      break;
    }
  }
  return claim;
}

Claim inferred_claim(const store::Manifest& manifest, std::span<const Edited> edits) {
  Claim claim;
  for (const auto& file : files_named_by(manifest.contract, manifest.workspace)) {
    const bool edited = std::ranges::any_of(edits, [&](const Edited& edit) {
      return os::comparable(edit.file) == os::comparable(file);
    });
    (edited ? claim.edited : claim.others).push_back(relative_to(manifest.workspace, file));
  }
  return claim;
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

std::optional<Claim> claim_on(const store::RunFolder& run, const store::Manifest& manifest,
                              std::span<const Edited> edits) {
  const auto& contract = manifest.contract;
  if (contract.guard.mode == task::GuardMode::Off) return std::nullopt;
  Claim claim;
  if (contract.guard.writes) {
    claim = declared_claim(manifest, edits);
  } else if (contract.guard.mode != task::GuardMode::Stage &&
             !contract.exit_criteria.until_stopped && !os::exists(refusal_mark(run))) {
    claim = inferred_claim(manifest, edits);
  }
  if (claim.edited.empty()) return std::nullopt;
  return claim;
}

bool take_refusal(const store::RunFolder& run) {
  return os::File::open(refusal_mark(run), os::File::Mode::CreateNew).has_value();
}

}  // namespace palms::guard
