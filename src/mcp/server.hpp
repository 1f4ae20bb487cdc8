// The MCP server on standard input and output.
#pragma once

namespace palms::mcp {

// Serves until the input ends or a signal asks it to, and returns the exit code. Runs go on.
int serve();

}  // namespace palms::mcp
