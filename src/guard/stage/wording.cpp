#include "guard/stage/wording.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace palms::guard {

std::string name_some(const std::vector<std::string>& paths) {
  constexpr std::size_t most_named = 5;
  std::vector<std::string> names;
  for (std::size_t at = 0; at < std::min(paths.size(), most_named); ++at)
    names.push_back(one_line(paths[at], 100));
  const auto more = paths.size() - names.size();
  return fmt::format("{}{}", fmt::join(names, ", "),
                     more > 0 ? fmt::format(" and {} more", more) : "");
}

}  // namespace palms::guard
