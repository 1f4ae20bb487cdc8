// `palms history`.
#include <fmt/format.h>

#include "base/json.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/layout.hpp"
#include "cli/verbs.hpp"
#include "client/guard/history.hpp"

namespace palms::cli {
namespace {

Syntax history_syntax() {
  return {.usage = {"PATH [flags]"},
          .description =
              "Lists the versions of a file that the write guard kept while runs were live, newest "
              "first. A restore keeps the version that it replaces, so it can be undone.",
          .operands = {"PATH", 1, 1},
          .flags = {{"print", "N", "write that version's bytes to stdout"},
                    {"restore", "N", "make the file as it was in that version"}},
          .examples = {{"palms history src/a.py", "See what is kept"},
                       {"palms history src/a.py --print 12 | diff - src/a.py", "Compare"},
                       {"palms history src/a.py --restore 12", "Go back"}}};
}

Result<> list_versions(client::Session& session, const std::string& path, bool as_json) {
  const auto versions = client::file_history(session, path);
  PALMS_TRY(versions);
  std::string lines;
  std::vector<std::vector<Cell>> rows;
  for (const auto& version : *versions) {
    Json json{{"version", version.id},
              {"at", iso_time(version.at)},
              {"origin", name_of(version.origin)},
              {"bytes", version.size}};
    if (!version.present) json["absent"] = true;
    lines += json_line(json);
    rows.push_back({{std::to_string(version.id)},
                    {iso_time(version.at)},
                    {std::string(name_of(version.origin))},
                    {version.present ? std::to_string(version.size) : "absent"}});
  }
  if (as_json) return print(lines);
  if (rows.empty()) return print(fmt::format("No version of {} is kept.\n", printable(path)));
  return print(render_table({{"VERSION"}, {"TIME"}, {"ORIGIN"}, {"BYTES"}}, std::move(rows),
                            output_style()));
}

Result<> print_version(client::Session& session, const std::string& path, std::int64_t version,
                       bool as_json) {
  const auto content = client::file_version(session, path, version);
  PALMS_TRY(content);
  const auto& bytes = *content;
  if (!bytes)
    return fail(Errc::NotFound, fmt::format("{} did not exist in version {}", path, version));
  if (as_json) return print(json_line({{"version", version}, {"text", valid_utf8(*bytes)}}));
  return print(output_style().columns ? printable_lines(*bytes) : *bytes);
}

Result<int> perform_history(const Arguments& arguments) {
  const auto printed = arguments.number("print", 1);
  const auto restored = arguments.number("restore", 1);
  PALMS_TRY(printed);
  PALMS_TRY(restored);
  const auto& to_print = *printed;
  const auto& to_restore = *restored;
  if (to_print && to_restore) return fail(Errc::BadInput, "give --print or --restore, not both");
  const auto& path = arguments.operands[0];
  client::Session session;
  if (to_restore) {
    PALMS_TRY(client::restore_version(session, path, *to_restore));
    PALMS_TRY(print(arguments.json()
                        ? json_line({{"version", *to_restore}, {"restored", true}})
                        : fmt::format("{} is as in version {}.\n", printable(path), *to_restore)));
  } else if (to_print) {
    PALMS_TRY(print_version(session, path, *to_print, arguments.json()));
  } else {
    PALMS_TRY(list_versions(session, path, arguments.json()));
  }
  return 0;
}

}  // namespace

Verb history_verb() {
  return {"history", "list, print or restore kept versions of a file", history_syntax,
          perform_history};
}

}  // namespace palms::cli
