#include "guard/stage/show.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "guard/stage/plan.hpp"
#include "os/path.hpp"
#include "textdiff/diff.hpp"

namespace palms::guard {
namespace {

constexpr std::size_t most_shown_file_bytes = std::size_t{1} << 20;

constexpr std::size_t most_shown_path_bytes = 4096;

std::string shown_entry(const Entry& entry) {
  if (entry.kind == Entry::Kind::Link)
    return "a link to " + one_line(entry.target, most_shown_path_bytes);
  return std::string(name_of(entry.kind));
}

std::string headline_of(const Change& change) {
  const auto& base = change.base;
  const auto& staged = change.staged;
  if (base.kind == Entry::Kind::Absent) return "created as " + shown_entry(staged);
  if (staged.kind == Entry::Kind::Absent) return "deleted";
  if (base.kind != staged.kind || base.kind == Entry::Kind::Link)
    return fmt::format("was {}, becomes {}", shown_entry(base), shown_entry(staged));
  if (base.mode == staged.mode) return "changed";
  return fmt::format("mode {:o} becomes {:o}", base.mode, staged.mode);
}

std::string shown_content(const StageFolder& stage, const Change& change, const std::string& name) {
  const auto where = [&](std::string_view what) {
    if (change.staged.kind != Entry::Kind::File) return std::string();
    return fmt::format("# {}; the staged one is {}\n", what, os::join(stage.copy(), name));
  };
  if (std::max(change.base.size, change.staged.size) > most_shown_file_bytes)
    return where("a file over 1 MiB");
  const auto base = content_in(stage.base(), change.path, change.base);
  const auto staged = content_in(stage.copy(), change.path, change.staged);
  if (!base || !staged) return fmt::format("# {}\n", (base ? staged : base).error().message);
  const auto before = base->value_or("");
  const auto after = staged->value_or("");
  if (before == after) return "";
  if (textdiff::is_binary(before) || textdiff::is_binary(after)) return where("a binary file");
  return fmt::format("--- {}\n+++ {}\n{}", *base ? "a/" + name : "/dev/null",
                     *staged ? "b/" + name : "/dev/null", textdiff::unified_diff(before, after));
}

}  // namespace

std::string show_change(const StageFolder& stage, const Changes& pending, const Change& change) {
  const auto name = one_line(change.path, most_shown_path_bytes);
  auto text = fmt::format("# {}: {}\n", name, headline_of(change));
  if (const auto step = plan_step(stage, pending, change, ApplyMode::DryRun); !step)
    text += fmt::format("# conflict: {}\n", one_line(step.error().message, most_shown_path_bytes));
  return text + shown_content(stage, change, name);
}

}  // namespace palms::guard
