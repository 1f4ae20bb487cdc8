// The syntax tree of a bash or zsh script. Every view points into the script's text.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace palms::shell {

enum class Dialect { Bash, Zsh };

struct AndOr;
using List = std::vector<AndOr>;

struct Word {
  std::string_view text;
  std::string value;     // with its quoting removed, and expansions as they were written
  bool expands = false;  // it has a parameter, a command or arithmetic in it
  List substituted;      // the commands of its last $(…)
};

struct Command {
  enum class Form {
    Simple,
    Test,        // [[ … ]]
    Arithmetic,  // (( … ))
    Group,
    Subshell,
    Branch,  // if, case
    Loop,
    Definition,  // of the function `words[0]`; its one body is the function's one command
  };

  Form form = Form::Simple;
  std::string_view text;
  std::vector<Word> assignments;
  std::vector<Word> words;
  std::vector<List> conditions;
  std::vector<List> bodies;
  bool redirects_output = false;
};

struct Pipeline {
  std::string_view text;
  std::vector<Command> stages;
  bool negated = false;
  bool timed = false;
  bool after_or = false;  // "||" stands before it, and not "&&"
};

// Pipelines that are joined by "&&" and "||".
struct AndOr {
  std::vector<Pipeline> pipelines;
  bool background = false;
};

// Nothing for a script with a syntax error, or with a form whose reading is not certain.
std::optional<List> parse(std::string_view script, Dialect dialect);

// Also visits the commands inside others.
void for_each_command(const List& list, const std::function<void(const Command&)>& visit);

}  // namespace palms::shell
