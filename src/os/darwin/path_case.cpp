#include "os/path_case.hpp"

#include "base/text.hpp"

namespace palms::os {

// The usual volume ignores case. Resolving a path gives the spelling on disk of what exists.
std::string comparable(std::string_view path) {
  return lower_ascii(path);
}

}  // namespace palms::os
