// Shows the board on the terminal until the person leaves, and then restores the terminal.
#pragma once

#include "base/result.hpp"
#include "client/session.hpp"

namespace palms::cli {

Result<> show_live_view(client::Session& session);

}  // namespace palms::cli
