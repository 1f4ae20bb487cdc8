// `palms send`.
#include "client/control/send.hpp"
#include "base/json.hpp"
#include "cli/deliver.hpp"
#include "cli/verbs.hpp"
#include "os/system.hpp"

namespace palms::cli {
namespace {

Syntax send_syntax() {
  return {.usage = {"ID [TEXT] [flags]"},
          .description =
              "Gives input to a run that was started with --interactive, and prints the output "
              "that follows: up to the next prompt, the end of the run, or a pause.\n"
              "The exit code is 0 once the input is taken. The record says how the run stands.",
          .operands = {"ID", 1, 2},
          .flags = {{"newline", "", "end TEXT with Enter (default, unless --key is given)"},
                    {"key", "KEY",
                     "press a key after TEXT: enter, tab, up, escape, ctrl-c…; repeatable"},
                    {"eof", "", "then send end-of-file"},
                    {"stdin", "", "send the bytes of this command's input, in place of TEXT"},
                    {"timeout", "TIME", "wait this long at most for the output (default 10s)"}},
          .examples = {{"palms send deploy yes", "Answer a prompt"},
                       {"palms send menu --key down --key enter", "Choose from a list"},
                       {"palms send repl --eof", "End the input"}}};
}

Result<int> perform_send(const Arguments& arguments) {
  const auto timeout = arguments.duration("timeout");
  PALMS_TRY(timeout);
  client::SendOptions options{.newline = arguments.value("newline").value_or(
                                             arguments.on("stdin") ? "false" : "true") == "true",
                              .eof = arguments.on("eof"),
                              .timeout = *timeout};
  if (arguments.operands.size() > 1) options.text = arguments.operands[1];
  if (arguments.on("stdin")) {
    if (options.text) return fail(Errc::BadInput, "give TEXT or --stdin, not both");
    auto bytes = os::standard_input().read_all(max_request_bytes);
    if (!bytes) return fail(bytes.error().code, "the input: " + bytes.error().message);
    options.text = std::move(*bytes);
  }
  for (const auto& setting : arguments.settings) {
    if (setting.name == "key") options.keys.push_back(setting.value);
  }
  client::Session session;
  const auto reply = client::send(session, arguments.operands[0], options);
  PALMS_TRY(reply);
  PALMS_TRY(deliver_records(session, *reply, arguments));
  return 0;
}

}  // namespace

Verb send_verb() {
  return {"send", "give input to an interactive run", send_syntax, perform_send};
}

}  // namespace palms::cli
