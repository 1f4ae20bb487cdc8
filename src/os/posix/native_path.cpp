#include "os/native_path.hpp"

namespace palms::os {

std::string to_native(std::string path) {
  return path;
}

std::string from_native(std::string path) {
  return path;
}

}  // namespace palms::os
