#include "os/alias.hpp"

namespace palms::os {

// A path through /dev/fd does not lead into a folder here.
FolderAlias alias_of(const std::string& folder) {
  return {File(), folder};
}

}  // namespace palms::os
