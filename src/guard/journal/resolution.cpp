#include "guard/journal/resolution.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "guard/journal/update.hpp"
#include "os/draft.hpp"
#include "os/system.hpp"
#include "textdiff/merge.hpp"

namespace palms::guard {
namespace {

struct Sides {
  Content base;
  Content edited;
  Content written;
  Content result;
};

Result<Sides> sides_of(store::Sqlite& database, const journal::Conflict& conflict) {
  auto base = journal::content_of(database, conflict.base);
  auto edited = journal::content_of(database, conflict.edited);
  auto written = journal::content_of(database, conflict.written);
  auto result = journal::content_of(database, conflict.result);
  if (!base || !edited || !written || !result)
    return fail(Errc::Damaged, "a version of it is damaged, or no longer kept");
  return Sides{std::move(*base), std::move(*edited), std::move(*written), std::move(*result)};
}

// Changes `from` into `to`, but where `current` has changed the same lines since, those stay.
Result<Content> change_beneath(const Content& from, const Content& to, const Content& current) {
  if (current == from) return to;
  if (to == from || !current || !to) return current;
  return textdiff::merge_texts(from.value_or(""), *current, *to, textdiff::OnCollision::TakeOurs)
      .map([](std::string text) { return Content(std::move(text)); });
}

std::string one_diff(const std::string& name, std::string_view side, std::int64_t from_version,
                     const Content& from, std::int64_t to_version, const Content& to) {
  const auto head = fmt::format("--- {0}\t(before, version {1})\n+++ {0}\t({2}, version {3})\n",
                                name, from_version, side, to_version);
  if (!to) return head + "The file was deleted.\n";
  if (from == to) return head + "No change.\n";
  if (textdiff::is_binary(from.value_or("")) || textdiff::is_binary(*to))
    return head + "Binary files differ.\n";
  return head + textdiff::unified_diff(from.value_or(""), *to);
}

// A run that writes its copy again and again is told of once, and only its last version is held.
void replace_repeated(store::Sqlite& database, const std::vector<journal::Conflict>& earlier,
                      const journal::Conflict& conflict) {
  for (const auto& other : earlier) {
    if (other.run_ids != conflict.run_ids || other.state != conflict.state) continue;
    if (other.kind != conflict.kind || other.kind == task::Conflict::Kind::Overwritten) continue;
    const bool repeated = other.result == conflict.edited;
    if (repeated) journal::copy_told(database, other.id, conflict.id);
    if (repeated || other.kind == task::Conflict::Kind::Held)
      journal::remove_conflict(database, other.id);
  }
}

}  // namespace

Result<Content> merge_contents(const Content& base, const Content& edited, const Content& written) {
  if (written == base || written == edited) return edited;
  if (edited == base) return written;
  if (!written || !edited) {
    return fail(Errc::Exists, written ? "the edit deleted it, and the run changed it"
                                      : "the edit changed it, and it has been deleted");
  }
  return textdiff::merge_texts(base.value_or(""), *edited, *written).map([](std::string text) {
    return Content(std::move(text));
  });
}

bool finish_repair(store::Sqlite& database, const std::string& path) {
  using enum journal::Conflict::State;
  const auto conflicts = journal::conflicts_at(database, path);
  const auto begun = std::ranges::find(conflicts, Repairing, &journal::Conflict::state);
  if (begun == conflicts.end()) return true;
  auto conflict = *begun;
  auto file = journal::tracked_file(database, path);
  const auto edited = kept_content(database, conflict.edited);
  const auto written = kept_content(database, conflict.written);
  const auto merged = merge_contents(kept_content(database, conflict.base), edited, written);
  const auto& wanted = merged ? *merged : edited;
  auto now = read_snapshot(path);
  os::Draft::remove_abandoned(path);
  Result<> replaced = now ? Result<>() : fail(Errc::Exists, "");
  if (now && now->content != wanted) {
    replaced =
        now->content == written ? replace_user_file(path, *now, wanted) : fail(Errc::Exists, "");
  }
  if (!file || (!replaced && replaced.error().code == Errc::Exists)) {
    journal::remove_conflict(database, conflict.id);
    return false;
  }
  if (replaced) {
    *now = {wanted, os::link_info_of(path).value_or(os::FileInfo()), os::wall_now()};
    conflict.kind = merged ? task::Conflict::Kind::Repaired : task::Conflict::Kind::Held;
  }
  advance(database, *file, *now, replaced ? journal::Origin::Palms : journal::Origin::Write);
  file->stamp.clear();
  journal::save(database, *file);
  conflict.result = file->version;
  conflict.state = replaced && merged ? Repaired : Open;
  journal::update_conflict(database, conflict);
  replace_repeated(database, conflicts, conflict);
  return true;
}

void close_conflicts_mended_by(store::Sqlite& database, const std::string& path,
                               const Content& content) {
  for (auto& conflict : journal::conflicts_at(database, path)) {
    if (conflict.state != journal::Conflict::State::Open) continue;
    const auto sides = sides_of(database, conflict);
    if (!sides) continue;
    bool mended = false;
    if (conflict.kind == task::Conflict::Kind::Held) {
      const auto merged = merge_contents(sides->base, content, sides->written);
      mended = merged && *merged == content;
    } else if (content.has_value() == sides->edited.has_value()) {
      mended = !compare_with_edits(sides->base.value_or(""), sides->edited.value_or(""),
                                   content.value_or(""))
                    .loses_an_edit();
    }
    conflict.state = journal::Conflict::State::Settled;
    if (mended) journal::update_conflict(database, conflict);
  }
}

Result<Content> resolved_content(store::Sqlite& database,
                                 std::span<const journal::Conflict> conflicts, Choice choice,
                                 Content current) {
  for (const auto& conflict : std::views::reverse(conflicts)) {
    if (choice == Choice::Merge && conflict.kind == task::Conflict::Kind::Repaired) continue;
    const auto sides = sides_of(database, conflict);
    PALMS_TRY(sides);
    Result<Content> next;
    if (choice != Choice::Merge) {
      next = change_beneath(sides->result,
                            choice == Choice::KeepEdit ? sides->edited : sides->written, current);
    } else if (conflict.kind == task::Conflict::Kind::Held) {
      next = merge_contents(sides->base, current, sides->written);
    } else {
      next = merge_contents(sides->base, sides->edited, current);
    }
    PALMS_TRY(next);
    current = std::move(*next);
  }
  return current;
}

Result<std::string> describe_changes(store::Sqlite& database,
                                     std::span<const journal::Conflict> conflicts,
                                     const std::string& name) {
  std::string text;
  for (const auto& conflict : conflicts) {
    const auto sides = sides_of(database, conflict);
    PALMS_TRY(sides);
    text += one_diff(name, "the edit", conflict.base, sides->base, conflict.edited, sides->edited);
    text +=
        one_diff(name, "the task", conflict.base, sides->base, conflict.written, sides->written);
  }
  return text;
}

}  // namespace palms::guard
