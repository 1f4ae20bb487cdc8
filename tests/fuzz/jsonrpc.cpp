// Feeds arbitrary bytes to the MCP server's protocol layer. The executor here reads a call's
// arguments and stops there, so no input can start a command or touch a state folder.
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "mcp/protocol.hpp"
#include "mcp/tools.hpp"
#include "require.hpp"

namespace palms::mcp {
namespace {

class DryExecutor : public Executor {
 public:
  void start(Request request, std::shared_ptr<Exchange> exchange) override {
    require(is_id(request.id), "a request has an id");
    const auto& given = member(request.params, "arguments");
    const bool spawns = text_of(request.params, "name") == spawn_task_tool.name;
    const auto& tool = spawns ? spawn_task_tool : wait_task_tool;
    const auto arguments = Arguments::read(given, tool.parameters, tool.starts_run);
    const bool valid = arguments && (!spawns || read_spawn(*arguments));
    exchange->settle(response_for(request, tool_result(Json::object(), !valid)));
  }

  void cancel(const Json& id) override { require(is_id(id), "a cancel names an id"); }
};

void check_message(const Json& message) {
  require(text_of(message, "jsonrpc") == "2.0", "a message is JSON-RPC 2.0");
  require(message.count("method") + message.count("result") + message.count("error") == 1,
          "a message is of one kind");
  if (message.contains("result")) require(is_id(member(message, "id")), "a result has an id");
}

void fuzz(std::string_view input) {
  Json last;
  const Send send = [&](const Json& message) {
    const auto line = dump_json(message);
    require(line.find('\n') == std::string_view::npos && parse_json(line, line.size()).has_value(),
            "a message is one line of JSON");
    for (const auto& each : message.is_array() ? message : Json::array({message})) {
      check_message(each);
    }
    last = message;
    return true;
  };
  DryExecutor executor;
  Protocol protocol(send, executor);
  protocol.receive(input.substr(0, input.size() / 2));
  protocol.receive(input.substr(input.size() / 2));

  // Whatever came before, the server goes on.
  last = nullptr;
  protocol.receive(
      "\n"
      R"({"jsonrpc":"2.0","id":"alive","method":"ping"})"
      "\n");
  require(text_of(last, "id") == "alive" && last.contains("result"), "the server goes on");
  protocol.end_input();

  // No input is long enough to pass the real limit on a line.
  constexpr std::size_t small_limit = 32;
  LineReader reader(
      small_limit,
      {[](std::string_view line) { require(line.size() <= small_limit, "a line is bounded"); },
       [](const std::string& id) { require(id.size() < 1024, "an id is bounded"); }});
  reader.feed(input);
  reader.finish();
}

}  // namespace
}  // namespace palms::mcp

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  palms::mcp::fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
