#include "guard/coverage.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"

namespace palms::guard {
namespace {

constexpr std::string_view gap_tag = "gap ";
constexpr std::string_view edit_tag = "edit ";
constexpr std::size_t most_gaps = 5;
constexpr std::size_t most_named_edits = 3;
constexpr std::size_t most_note_bytes = 300;
constexpr std::size_t most_notes_file_bytes = std::size_t{64} << 10;

std::string notes_path(const store::RunFolder& run) {
  return os::join(run.path(), "guard-notes");
}

std::vector<std::string> notes_tagged(std::string_view text, std::string_view tag) {
  std::vector<std::string> notes;
  for (const auto line : split(text, '\n')) {
    if (line.starts_with(tag) && std::ranges::count(notes, line.substr(tag.size())) == 0)
      notes.push_back(valid_utf8(line.substr(tag.size())));
  }
  return notes;
}

void add_note(const store::RunFolder& run, std::string_view tag, std::string_view text,
              std::size_t limit) {
  const auto note = one_line(text, most_note_bytes);
  const auto path = notes_path(run);
  const auto known = notes_tagged(os::read_file(path, most_notes_file_bytes).value_or(""), tag);
  if (known.size() >= limit || std::ranges::count(known, note) > 0) return;
  if (const auto file = os::File::open(path, os::File::Mode::Append))
    (void)file->write(fmt::format("{}{}\n", tag, note));
}

}  // namespace

void note_gap(const store::RunFolder& run, std::string_view warning) {
  add_note(run, gap_tag, warning, most_gaps);
}

void note_edit(const store::RunFolder& run, std::string_view path) {
  add_note(run, edit_tag, path, most_named_edits + 1);
}

std::vector<std::string> edits_noted(const store::RunFolder& run) {
  return notes_tagged(os::read_file(notes_path(run), most_notes_file_bytes).value_or(""), edit_tag);
}

bool is_new_edit(const store::RunFolder& run, std::string_view path) {
  const auto noted = edits_noted(run);
  return noted.size() <= most_named_edits && std::ranges::count(noted, path) == 0;
}

void note_conflict(const store::RunFolder& run) {
  (void)os::write_file(os::join(run.path(), "had-conflict"), "");
}

bool has_had_conflict(const store::RunFolder& run) {
  return os::exists(os::join(run.path(), "had-conflict"));
}

std::vector<std::string> warnings_of(const store::RunFolder& run, bool succeeded) {
  const auto text = os::read_file(notes_path(run), most_notes_file_bytes);
  if (!text) return {};
  // A full disk often has room for a name, and none for a note.
  if (text->empty()) return {"the write guard could not write to the disk; edits are not covered"};
  auto warnings = notes_tagged(*text, gap_tag);
  auto edits = notes_tagged(*text, edit_tag);
  if (!succeeded || edits.empty()) return warnings;
  const bool more = edits.size() > most_named_edits;
  if (more) edits.resize(most_named_edits);
  warnings.push_back(
      fmt::format("its result may be out of date: the agent edited {}{} while it ran",
                  fmt::join(edits, ", "), more ? " and more" : ""));
  return warnings;
}

}  // namespace palms::guard
