#include "os/alias.hpp"

namespace palms::os {

// The long form of a path serves instead.
FolderAlias alias_of(const std::string& folder) {
  return {File(), folder};
}

}  // namespace palms::os
