// The start-up files that put PALMS before Codex's shell, and the variables in its config that name
// them. A BASH_ENV or ZDOTDIR of the user's is kept under another name, for those files to put
// back.
#pragma once

#include "agents/setup/install_record.hpp"
#include "base/result.hpp"
#include "config_edit/document.hpp"
#include "os/system.hpp"

namespace palms::agents::setup {

bool startup_files_are_current();
Result<> write_startup_files(InstallRecord& installed);
void remove_startup_files(InstallRecord& installed);

// What the config adds to a shell's environment; empty unless it names a start-up file of PALMS.
os::Environment configured_startup(const config_edit::Document& config);
// It takes this process's environment for the one that Codex will have.
Result<> put_startup(config_edit::Document& config);
Result<> take_startup(config_edit::Document& config);

}  // namespace palms::agents::setup
