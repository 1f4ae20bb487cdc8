// Remembers, in the state folder, which files and folders set-up made and which configs it wrote.
// Without it a removal still takes out every entry, and leaves empty files behind.
#pragma once

#include <set>
#include <string>

#include "base/result.hpp"

namespace palms::agents::setup {

struct InstallRecord {
  // Empty when there is none, or it is damaged.
  static InstallRecord load();
  Result<> save() const;

  // Makes the folder and those above it, and notes each one that was missing.
  Result<> make_folders(const std::string& folder);
  // Removes the folder and those above it, as far as set-up made them and they are empty.
  void remove_folders(std::string folder);
  // The same for a folder among PALMS's data, which needs no record.
  void remove_own_folders(std::string folder);

  std::set<std::string> made;
  std::set<std::string> configs;  // also of profiles that the environment does not name now
};

}  // namespace palms::agents::setup
