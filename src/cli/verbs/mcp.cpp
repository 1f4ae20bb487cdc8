// `palms mcp`, for its help and its usage errors. Without flags, main starts the server itself.
#include "cli/verbs.hpp"
#include "mcp/server.hpp"

namespace palms::cli {
namespace {

Syntax mcp_syntax() {
  return {.usage = {""},
          .description =
              "Serves the Model Context Protocol on standard input and output until the input "
              "ends. An agent's client starts it; runs outlive it.",
          .examples = {{R"({"command": "palms", "args": ["mcp"]})", "In a client's settings"}}};
}

}  // namespace

Verb mcp_verb() {
  return {"mcp", "serve an agent over the Model Context Protocol", mcp_syntax,
          [](const Arguments&) -> Result<int> { return mcp::serve(); }};
}

}  // namespace palms::cli
