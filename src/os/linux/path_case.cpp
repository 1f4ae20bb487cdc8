#include "os/path_case.hpp"

namespace palms::os {

std::string comparable(std::string_view path) {
  return std::string(path);
}

}  // namespace palms::os
