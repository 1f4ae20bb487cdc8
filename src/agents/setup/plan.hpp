// What a set-up or a removal would do to one client. Planning changes nothing.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "agents/setup/clients.hpp"
#include "agents/setup/config_io.hpp"
#include "agents/setup/install_record.hpp"
#include "agents/setup/program.hpp"

namespace palms::agents::setup {

enum class Goal { Install, Remove };

struct FileChange {
  ConfigFile file;
  Content before;
  Content after;
  std::string diff;
  std::string note;
  bool had_palms = false;
  std::string spared_as;  // a removal: where a backup with entries that the user wrote goes
};

struct Plan {
  Client client;
  Goal goal = Goal::Install;
  Program program;
  bool copies_program = false;
  bool links_prefix = false;
  std::optional<Startup> writes_startup;
  std::vector<FileChange> changes;  // only of files that would differ
  std::vector<std::string> notes;
  std::optional<Error> error;

  bool has_work() const {
    return copies_program || links_prefix || writes_startup || !changes.empty();
  }
};

// After an error in any of the client's files, a set-up has no changes at all, and a removal still
// has those of its other files.
Plan plan_for(const Client& client, Goal goal, const InstallRecord& installed);

// From what the file holds now.
Result<FileChange> change_for(const ConfigFile& file, const Plan& plan,
                              const InstallRecord& installed);

}  // namespace palms::agents::setup
