#include "guard/stage/carry_out.hpp"

#include <fmt/format.h>

#include "guard/stage/copy.hpp"
#include "guard/workspace/paths.hpp"
#include "os/draft.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/random.hpp"

namespace palms::guard {
namespace {

constexpr std::string_view draft_prefix = ".palms-draft-";

bool is_reached_directly(const std::string& folder) {
  return resolve_path(folder, ".") == folder;
}

// A link is kept as a file that holds its target, so that nothing can be written through it.
Result<> keep_replaced(const StageFolder& stage, const std::string& path, const Step& step) {
  const bool link = step.found.kind == Entry::Kind::Link;
  if (!link && !step.current.content) return {};
  const auto& bytes = link ? step.found.target : *step.current.content;
  const auto first = os::join(stage.replaced(), link ? path + ".link" : path);
  auto place = first;
  for (int count = 2; os::exists(place); ++count) {
    if (os::read_file(place, bytes.size()) == bytes) return {};
    place = fmt::format("{}.{}", first, count);
  }
  PALMS_TRY(os::make_folders(os::parent_of(place)));
  os::Draft draft(place);
  PALMS_TRY(draft.write(bytes, link ? 0600 : step.found.mode | 0400));
  return draft.publish();
}

// The last check before a rename. A folder makes way, which the system allows only if it is empty.
Result<> make_way(const std::string& path, const Step& step) {
  const auto now = entry_at(path);
  if (!now) return fail(now.error());
  const bool same =
      now->kind == step.found.kind && now->target == step.found.target &&
      (!step.current.content ||
       read_snapshot(path, max_stage_bytes).value_or(Snapshot()).content == step.current.content);
  if (!same) return fail(Errc::Exists, "it is being changed; repeat the call");
  return now->kind == Entry::Kind::Folder ? os::remove_folder(path) : Result<>();
}

Result<> put_file(const std::string& path, const Step& step, const FileChanger& change_file) {
  if (step.found.kind == Entry::Kind::File || step.found.kind == Entry::Kind::Absent)
    return change_file(path, step.current, step.content, step.wanted.mode);
  os::Draft draft(path);
  PALMS_TRY(draft.write(*step.content, step.wanted.mode));
  PALMS_TRY(make_way(path, step));
  return draft.publish();
}

Result<> put_link(const std::string& path, const Step& step) {
  const auto folder = os::parent_of(path);
  PALMS_TRY(os::make_folders(folder, 0777));
  const auto draft = os::join(folder, std::string(draft_prefix) + os::random_name(10));
  PALMS_TRY(os::make_link(step.wanted.target, draft));
  auto done = make_way(path, step).and_then([&] { return os::rename(draft, path); });
  if (!done) (void)os::remove_file(draft);
  return done;
}

Result<> take_away(const std::string& path, const Step& step, const FileChanger& change_file) {
  if (step.found.kind == Entry::Kind::File)
    return change_file(path, step.current, std::nullopt, std::nullopt);
  PALMS_TRY(make_way(path, step));
  return step.found.kind == Entry::Kind::Link ? os::remove_file(path) : Result<>();
}

Result<> put_folder(const std::string& path, const Step& step, const FileChanger& change_file) {
  if (step.found.kind != Entry::Kind::Folder) {
    PALMS_TRY(take_away(path, step, change_file));
    PALMS_TRY(os::make_folders(os::parent_of(path), 0777));
    PALMS_TRY(os::make_folder(path, step.wanted.mode));
  }
  return os::set_permissions(path, step.wanted.mode);
}

}  // namespace

Result<> carry_out(const StageFolder& stage, const std::string& path, const Step& step,
                   const FileChanger& change_file) {
  const auto whole = os::join(stage.workspace(), path);
  PALMS_TRY(keep_replaced(stage, path, step));
  if (!is_reached_directly(os::parent_of(whole)))
    return fail(Errc::Denied, "a folder on the way to it is a link");
  switch (step.wanted.kind) {
    case Entry::Kind::File: return put_file(whole, step, change_file);
    case Entry::Kind::Link: return put_link(whole, step);
    case Entry::Kind::Folder: return put_folder(whole, step, change_file);
    case Entry::Kind::Absent: return take_away(whole, step, change_file);
    case Entry::Kind::Other: break;
  }
  return fail(Errc::Unsupported, "a special file cannot be applied");
}

void remove_drafts_beside(const StageFolder& stage, const std::string& path) {
  const auto folder = os::parent_of(os::join(stage.workspace(), path));
  if (!is_reached_directly(folder)) return;
  for (const auto& name : os::names_in(folder).value_or(std::vector<std::string>())) {
    if (name.starts_with(draft_prefix)) (void)os::remove_file(os::join(folder, name));
  }
}

}  // namespace palms::guard
