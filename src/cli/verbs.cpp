#include "cli/verbs.hpp"

#include <algorithm>
#include <array>

namespace palms::cli {

std::span<const Verb> all_verbs() {
#define PALMS_LIST_VERB(name) name##_verb(),
  static const std::array verbs{PALMS_VERBS(PALMS_LIST_VERB)};
#undef PALMS_LIST_VERB
  return verbs;
}

Syntax syntax_of(const Verb& verb) {
  auto syntax = verb.syntax();
  const auto end_of_options = std::ranges::find_if(
      syntax.flags, [](const Flag& flag) { return flag.section != Flag{}.section; });
  // A verb whose usage offers no flags has no JSON to print but an error.
  const bool lists_json = syntax.usage.front().find("[flags]") != std::string_view::npos;
  syntax.flags.insert(end_of_options,
                      {{"json", "", lists_json ? "print one JSON object a line, errors too" : ""},
                       {"help", "", "show this help", 'h'}});
  return syntax;
}

}  // namespace palms::cli
