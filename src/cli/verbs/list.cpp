// `palms list`.
#include <fmt/format.h>

#include <set>

#include "cli/console.hpp"
#include "cli/deliver.hpp"
#include "cli/render.hpp"
#include "cli/verbs.hpp"
#include "client/query/inspect.hpp"
#include "os/system.hpp"

namespace palms::cli {
namespace {

constexpr std::int64_t listed_for_people = 20;  // a screenful
constexpr std::int64_t listed_as_json = 10000;

Syntax list_syntax() {
  return {.usage = {"[flags]"},
          .description =
              "Lists this workspace's runs: the live ones, then those that have ended, each newest "
              "first. The workspace is the nearest folder with a .git, or else this folder.",
          .flags = {{"all", "", "every workspace, and short runs of the shell prefix", 'a'},
                    {"live", "", "only runs that have not ended"},
                    {"failed", "", "only runs that failed; with --live, both kinds"},
                    {"limit", "N", "at most this many (default 20, or 10000 with --json)"},
                    {"names", "", "print only their names and ids, one a line"}},
          .examples = {{"palms list --all --live", "See all that is running"}}};
}

std::string names_of(const std::vector<task::Record>& runs) {
  std::set<std::string> names;
  for (const auto& run : runs) {
    names.insert(run.run_id);
    if (!run.task_id.empty()) names.insert(run.task_id);
  }
  std::string lines;
  for (const auto& name : names) lines += name + "\n";
  return lines;
}

Result<int> perform_list(const Arguments& arguments) {
  const auto given_limit = arguments.number("limit", 1);
  PALMS_TRY(given_limit);
  const auto limit = given_limit->value_or(arguments.json() ? listed_as_json : listed_for_people);
  const client::ListOptions options{.all = arguments.on("all"),
                                    .live_only = arguments.on("live"),
                                    .failed_only = arguments.on("failed"),
                                    .limit = static_cast<std::size_t>(limit)};
  client::Session session;
  const auto reply = client::list(session, options);
  PALMS_TRY(reply);
  // Not delivered: a name tells nothing of a run's end.
  if (arguments.on("names") && !arguments.json())
    return print(names_of(reply->runs)).map([] { return 0; });
  std::string text;
  if (arguments.json()) {
    text = records_as_json(*reply, task::Detail::Full);
  } else if (reply->runs.empty()) {
    text = fmt::format("No {}runs{}.\n",
                       options.failed_only ? "such "
                       : options.live_only ? "live "
                                           : "",
                       options.all ? "" : " in this workspace; --all lists every workspace");
  } else {
    text = render_list(reply->runs, os::wall_now(), output_style(), session.workspace());
  }
  PALMS_TRY(deliver(session, *reply, text));
  if (reply->more > 0) print_aside(fmt::format("Only {} are listed; raise --limit.\n", limit));
  return 0;
}

}  // namespace

Verb list_verb() {
  return {"list", "list this workspace's runs", list_syntax, perform_list};
}

}  // namespace palms::cli
