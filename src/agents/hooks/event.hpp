// What a hook hears and what it answers, in no client's words.
#pragma once

#include <string>
#include <vector>

#include "client/identity/conversation.hpp"

namespace palms::agents::hooks {

enum class Moment {
  Start,  // of a conversation, also after compaction
  Prompt,
  BeforeTool,
  AfterTool,
  Stop,  // the agent wants to end its turn
  SubagentStop,
  End,
};

struct Tool {
  enum class Kind { Other, Shell, Edit, Palms };

  Kind kind = Kind::Other;
  std::string call_id;             // the same before and after the call
  std::string command;             // Shell
  std::string script;              // Shell: the same, as a POSIX script for reading
  bool in_background = false;      // Shell: the command goes on after the call
  std::vector<std::string> paths;  // Edit: absolute, with links not resolved
  bool failed = false;             // Edit: it was not made
  client::CallKey mark;            // Palms
};

struct Event {
  Moment moment = Moment::Prompt;
  std::string name;  // the client's word for the moment
  std::string conversation;
  std::string subagent;  // its name as a caller; empty for the agent that the user talks to
  std::string folder;    // empty when the client gave none
  Tool tool;
  bool was_blocked = false;  // Stop: a hook has already refused to let this turn end
};

struct Answer {
  enum class Kind {
    Nothing,
    Context,    // after Start, Prompt and AfterTool
    Deny,       // after BeforeTool
    BlockStop,  // after Stop
  };

  Kind kind = Kind::Nothing;
  std::string text;
};

}  // namespace palms::agents::hooks
