#include "base/text.hpp"
#include "os/path_case.hpp"

namespace palms::os {

// Letters outside ASCII keep their case. Resolving gives those of an existing file one spelling.
std::string comparable(std::string_view path) {
  return lower_ascii(path);
}

}  // namespace palms::os
