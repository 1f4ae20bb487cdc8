// A short path to a folder of any depth, for libraries that limit the length of a path.
#pragma once

#include <string>

#include "os/file.hpp"

namespace palms::os {

struct FolderAlias {
  File holder;  // `path` leads to the folder for as long as this is open
  std::string path;
};

// Where no shorter path can be had, it is `folder` itself.
FolderAlias alias_of(const std::string& folder);

}  // namespace palms::os
