#include "guard/journal/repair.hpp"

#include <fmt/format.h>

#include <ranges>

#include "guard/journal/versions.hpp"
#include "textdiff/diff.hpp"
#include "textdiff/merge.hpp"

namespace palms::guard {
namespace {

struct Sides {
  Content base;
  Content edited;
  Content written;
};

Result<Sides> sides_of(store::Sqlite& database, const Conflict& conflict) {
  auto base = content_of(database, conflict.base);
  auto edited = content_of(database, conflict.edited);
  auto written = content_of(database, conflict.written);
  if (!base || !edited || !written) return fail(Errc::Damaged, "a kept version of it is damaged");
  return Sides{std::move(*base), std::move(*edited), std::move(*written)};
}

Result<Content> redo_edit(const Sides& sides, const Content& current,
                          textdiff::OnCollision on_collision) {
  if (current == sides.base || current == sides.edited) return sides.edited;
  if (!current || !sides.edited) {
    if (on_collision == textdiff::OnCollision::TakeOurs) return current;
    return fail(Errc::Exists, current ? "the edit deleted it, and the run changed it"
                                      : "the edit changed it, and it has been deleted");
  }
  // Swapped when collisions are settled, since `current` then holds the later edit.
  auto merged =
      on_collision == textdiff::OnCollision::Refuse
          ? textdiff::merge_texts(sides.base.value_or(""), *sides.edited, *current)
          : textdiff::merge_texts(sides.base.value_or(""), *current, *sides.edited, on_collision);
  if (!merged) return fail(merged.error());
  return Content(std::move(*merged));
}

Result<Content> redo_edits(store::Sqlite& database, std::span<const Conflict> conflicts,
                           Result<Content> content, textdiff::OnCollision on_collision) {
  for (const auto& conflict : std::views::reverse(conflicts)) {
    const auto sides = sides_of(database, conflict);
    PALMS_TRY(sides);
    content = redo_edit(*sides, *content, on_collision);
    PALMS_TRY(content);
  }
  return content;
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

}  // namespace

Result<Content> merged_content(store::Sqlite& database, std::span<const Conflict> conflicts,
                               const Content& current) {
  return redo_edits(database, conflicts, current, textdiff::OnCollision::Refuse);
}

Result<Content> edited_content(store::Sqlite& database, std::span<const Conflict> conflicts) {
  const auto last = sides_of(database, conflicts.back());
  PALMS_TRY(last);
  return redo_edits(database, conflicts.first(conflicts.size() - 1), last->edited,
                    textdiff::OnCollision::TakeOurs);
}

Result<std::string> describe_changes(store::Sqlite& database, std::span<const Conflict> conflicts,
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
