// The start-up files that put PALMS before a client's shell, and the variables in its config that
// name them. A BASH_ENV or ZDOTDIR of the user's is kept under another name, for those files to put
// back.
#pragma once

#include <string>

#include "agents/setup/clients.hpp"
#include "agents/setup/install_record.hpp"
#include "base/result.hpp"
#include "config_edit/document.hpp"
#include "os/system.hpp"

namespace palms::agents::setup {

// How the path of that kind's folder ends, on every system.
std::string startup_folder_name(Startup kind);

bool startup_files_are_current(Startup kind, const std::string& program);
Result<> write_startup_files(Startup kind, const std::string& program, InstallRecord& installed);
void remove_startup_files(Startup kind, InstallRecord& installed);

// What the config adds to a shell's environment; empty unless it names a start-up file of PALMS.
os::Environment configured_startup(const config_edit::Document& config, Startup kind);
// It takes this process's environment for the one that the client will have.
Result<> put_startup(config_edit::Document& config, Startup kind);
Result<> take_startup(config_edit::Document& config, Startup kind);

}  // namespace palms::agents::setup
