// `palms clean`.
#include <fmt/format.h>

#include "base/json.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/verbs.hpp"
#include "client/prune.hpp"

namespace palms::cli {
namespace {

Syntax clean_syntax() {
  return {.usage = {"[flags]"},
          .description =
              "Removes ended runs and their logs, in every workspace. A run stays while it is "
              "still needed: its caller has not been told of it, a queued run waits on it, its "
              "processes still run, or it has an open conflict or staged writes.\n"
              "PALMS prunes by itself, so this is only for getting the space back sooner.",
          .flags = {{"older-than", "TIME", "keep runs that ended more recently than this"},
                    {"dry-run", "", "say what would be removed, and remove nothing"}},
          .examples = {{"palms clean --older-than 2d", "Keep the last two days"}}};
}

Result<int> perform_clean(const Arguments& arguments) {
  const auto age = arguments.duration("older-than");
  PALMS_TRY(age);
  const bool dry_run = arguments.on("dry-run");
  client::Session session;
  const auto pruned = client::clean(session, {age->value_or(Millis(0)), dry_run});
  PALMS_TRY(pruned);
  if (arguments.json()) {
    Json report{{"removed", pruned->removed},
                {"freed_bytes", pruned->freed_bytes},
                {"spared", pruned->spared}};
    if (dry_run) report["dry_run"] = true;
    PALMS_TRY(print(json_line(report)));
    return 0;
  }
  const auto spared = fmt::format(" Kept {} still needed.",
                                  count_of(pruned->spared, "run that is", "runs that are"));
  PALMS_TRY(
      print(fmt::format("{} {} ({}).{}\n", dry_run ? "Would remove" : "Removed",
                        count_of(pruned->removed, "ended run"), describe_bytes(pruned->freed_bytes),
                        pruned->spared > 0 ? spared : "")));
  return 0;
}

}  // namespace

Verb clean_verb() {
  return {"clean", "remove ended runs and their logs", clean_syntax, perform_clean};
}

}  // namespace palms::cli
