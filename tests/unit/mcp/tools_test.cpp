#include "mcp/tools.hpp"

#include <gtest/gtest.h>

#include <string>

namespace palms::mcp {
namespace {

Result<Spawn> spawn_of(const std::string& text) {
  return Arguments::read(parse_json(text).value(), spawn_task_tool.parameters, true)
      .and_then(read_spawn);
}

TEST(ToolList, StaysWithinItsLimit) {
  for (const auto revision : {Revision::Nov2024, Revision::Nov2025, Revision::Jul2026}) {
    const Request request{.id = 1, .peer = {revision}};
    const auto response = response_for(request, cacheable(request.peer, tool_list(revision)));
    EXPECT_LE(dump_json(response).size(), max_tool_list_bytes);
  }
}

TEST(ToolList, OffersEveryFieldOfTheContract) {
  const auto schema = input_schema(spawn_task_tool.parameters, true);
  for (const auto& field : task::contract_fields()) {
    const auto& group =
        field.group().empty() ? schema : member(schema["properties"], field.group());
    EXPECT_NE(text_of(member(group["properties"], field.name()), "type"), "") << field.path;
  }
}

TEST(Arguments, ChecksAChoice) {
  constexpr Parameter parameters[] = {{"action", task::FieldType::Choice, "", true, "diff|merge"}};
  EXPECT_EQ(Arguments::read({{"action", "merge"}}, parameters, false)->text("action"), "merge");
  EXPECT_EQ(Arguments::read({{"action", "mix"}}, parameters, false).error().message,
            R"(action must be one of diff, merge, not "mix")");
}

TEST(Spawn, WaitsUnlessThereIsNothingToWaitFor) {
  EXPECT_EQ(spawn_of(R"({"script":"x"})")->wait, std::nullopt);
  EXPECT_EQ(spawn_of(R"({"script":"x","wait_ms":"2s"})")->wait, Millis(2000));
  EXPECT_EQ(spawn_of(R"({"script":"x","exit_criteria":{"until_stopped":true}})")->until,
            client::WaitOptions::Until::Ready);
}

}  // namespace
}  // namespace palms::mcp
