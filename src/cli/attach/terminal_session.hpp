// A person's time at a run's terminal. However it ends, their own terminal is left as it was.
#pragma once

#include "base/result.hpp"
#include "client/control/attach.hpp"

namespace palms::cli {

enum class AttachEnd { Detached, RunEnded, Signalled };

Result<AttachEnd> run_terminal_session(os::Loop& loop, client::Attachment& attachment);

}  // namespace palms::cli
