#include "agents/doctor/probes.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/json.hpp"
#include "base/text.hpp"
#include "os/path.hpp"
#include "os/random.hpp"

namespace palms::agents::doctor {
namespace {

constexpr std::string_view version_line = "palms " PALMS_VERSION;

bool mentions(std::string_view text, std::string_view word) {
  return text.find(word) != std::string_view::npos;
}

Result<> expect(bool as_wanted, std::string_view otherwise, const Outcome& outcome) {
  if (as_wanted) return {};
  return fail(Errc::Internal, fmt::format("{}; {}", otherwise, outcome.describe()));
}

// It ends with a word by which its run can be found.
std::string trial_command() {
  return R"(printf 'a\377\000\r\n'; printf aside >&2; exit 7 # )" + os::random_name(8);
}

std::string claude_script(const Sandbox& sandbox, std::string_view command) {
  return fmt::format("eval {} < /dev/null && pwd -P >| {}", shell_quote(command),
                     shell_quote(os::join(sandbox.workspace(), "cwd")));
}

Result<> try_shell_call(Sandbox& sandbox, const Invocation& invocation, std::string_view command) {
  using namespace std::string_view_literals;
  const auto outcome = sandbox.run(invocation);
  PALMS_TRY(outcome);
  // The user's own start-up files may print first.
  PALMS_TRY(expect(outcome->exit_code == 7 && outcome->output.ends_with("a\377\0\r\n"sv) &&
                       outcome->errors.ends_with("aside"),
                   "it changes a command's output or exit code", *outcome));
  // On a fault the prefix steps aside, which looks the same from outside.
  const auto listed = sandbox.run_palms({{"list", "--all", "--json"}});
  PALMS_TRY(listed);
  if (mentions(listed->output, command.substr(command.rfind(' ')))) return {};
  return fail(Errc::Internal, "it runs a command, but not under PALMS");
}

}  // namespace

Result<> try_run(Sandbox& sandbox) {
  // PALMS itself is the one command that every system has.
  const auto program = os::own_program();
  PALMS_TRY(program);
  const auto outcome = sandbox.run_palms({{"run", "--json", "--", *program, "--version"}});
  PALMS_TRY(outcome);
  const auto record = parse_json(outcome->output).value_or(Json());
  return expect(
      text_of(record, "status") == "SUCCESS" && mentions(text_of(record, "output"), version_line),
      "a test run did not succeed", *outcome);
}

Result<> try_program(Sandbox& sandbox, const std::string& program) {
  const auto outcome = sandbox.run({{program, "--version"}});
  PALMS_TRY(outcome);
  const auto answer = trim(outcome->output);
  PALMS_TRY(expect(answer.starts_with("palms "), "it is not PALMS", *outcome));
  if (answer == version_line) return {};
  return fail(Errc::Unsupported,
              fmt::format("it is {}, and this is {}", one_line(answer, 80), version_line));
}

Result<> try_server(Sandbox& sandbox, const setup::ConfiguredServer& server) {
  constexpr const char* requests =
      R"({"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25",)"
      R"("capabilities":{},"clientInfo":{"name":"palms-doctor","version":"1"}}})"
      "\n"
      R"({"jsonrpc":"2.0","method":"notifications/initialized"})"
      "\n"
      R"({"jsonrpc":"2.0","id":2,"method":"tools/list"})"
      "\n";
  const auto outcome = sandbox.run({{server.program, "mcp"}, requests, server.environment});
  PALMS_TRY(outcome);
  bool greets = false;
  bool spawns = false;
  for (const auto line : split(outcome->output, '\n')) {
    const auto result = member(parse_json(line).value_or(Json()), "result");
    greets |= text_of(member(result, "serverInfo"), "name") == setup::server_name;
    for (const auto& tool : member(result, "tools"))
      spawns |= text_of(tool, "name") == "spawn_task";
  }
  PALMS_TRY(expect(greets, "it does not answer the handshake", *outcome));
  return expect(spawns, "it does not list spawn_task", *outcome);
}

// A hook is silent about its own faults, so only a run that it tells of shows that it works.
Result<> try_hook(Sandbox& sandbox, const std::vector<std::string>& arguments,
                  std::string_view event) {
  const auto name = "check-" + os::random_name(6);
  // The server waits for its input, which makes a live run on every system.
  const auto program = os::own_program();
  PALMS_TRY(program);
  PALMS_TRY(sandbox.run_palms({{"start", "--task-id", name, "--until-stopped", "--max-duration",
                                "30s", "--", *program, "mcp"}}));
  const Json payload{
      {"hook_event_name", event}, {"session_id", "doctor"}, {"cwd", sandbox.workspace()}};
  const auto outcome = sandbox.run({arguments, dump_json(payload)});
  PALMS_TRY(sandbox.run_palms({{"stop", name}}));
  PALMS_TRY(outcome);
  return expect(
      outcome->exit_code == 0 && parse_json(outcome->output) && mentions(outcome->output, name),
      "it does not tell of a test run", *outcome);
}

Result<> try_prefix(Sandbox& sandbox, const std::string& program) {
  const auto command = trial_command();
  const auto script = claude_script(sandbox, command);
  PALMS_TRY(try_shell_call(sandbox, {{program, "--shell", script}}, command));
  // To start an MCP server, anyone's, Claude Code takes the whole prefix for one path.
  const auto as_one_path = sandbox.run({{program + " --shell", "exit 7"}});
  if (!as_one_path || as_one_path->exit_code != 7) {
    return fail(Errc::NotFound, "it keeps every MCP server of this client from starting");
  }
  return {};
}

Result<> try_shell_link(Sandbox& sandbox, const std::string& link) {
  const auto command = trial_command();
  return try_shell_call(sandbox, {{link, "-c", command}, "", {{"PALMS_SHELL_CALLER", "doctor"}}},
                        command);
}

Result<> try_startup_file(Sandbox& sandbox, const std::string& shell, os::Environment variables) {
  const auto command = trial_command();
  variables["CODEX_THREAD_ID"] = "doctor";
  // Bash skips BASH_ENV where it takes itself for the first shell of an ssh login.
  variables["SHLVL"] = "1";
  // Codex's start-up files take any script, and Git Bash's only one of this shape.
  const auto script = claude_script(sandbox, command);
  return try_shell_call(sandbox, {{shell, "-c", script}, "", std::move(variables)}, command);
}

}  // namespace palms::agents::doctor
