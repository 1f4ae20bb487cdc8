#include "mcp/protocol.hpp"

#include <gtest/gtest.h>

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace palms::mcp {
namespace {

class ProtocolTest : public testing::Test, public Executor {
 protected:
  void start(Request request, std::shared_ptr<Exchange> exchange) override {
    started.emplace_back(std::move(request), std::move(exchange));
  }
  void cancel(const Json& id) override { cancelled.push_back(id); }

  // The one message that `line` is answered with, or null.
  Json ask(const std::string& line) {
    sent.clear();
    protocol.receive(line + "\n");
    EXPECT_LE(sent.size(), 1U);
    return sent.empty() ? Json() : sent.front();
  }

  Json shake_hands(const std::string& version) {
    return ask(R"({"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":")" +
               version + R"(","clientInfo":{"name":"agent"}}})");
  }

  static std::int64_t code_of(const Json& response) {
    return number_of(member(response, "error"), "code");
  }

  const std::string ping = R"({"jsonrpc":"2.0","id":1,"method":"ping"})";
  const std::string stateless_meta =
      R"("_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28",)"
      R"("io.modelcontextprotocol/clientCapabilities":{}})";
  std::vector<Json> sent;
  std::vector<std::pair<Request, std::shared_ptr<Exchange>>> started;
  std::vector<Json> cancelled;
  Protocol protocol{[this](const Json& message) {
                      sent.push_back(message);
                      return true;
                    },
                    *this};
};

TEST_F(ProtocolTest, AnswersAnUnknownVersionWithTheLatestThatHasAHandshake) {
  for (const auto* version : {"2024-10-07", "2026-07-28", "soon"}) {
    EXPECT_EQ(shake_hands(version)["result"]["protocolVersion"], "2025-11-25");
  }
}

TEST_F(ProtocolTest, EchoesAnIdWithItsType) {
  for (const std::string id : {"0", R"("0")", "-3", "18446744073709551615"}) {
    EXPECT_EQ(dump_json(ask(R"({"jsonrpc":"2.0","method":"ping","id":)" + id + "}")["id"]), id);
  }
}

TEST_F(ProtocolTest, GivesEachFaultItsCode) {
  const std::pair<const char*, int> faults[] = {
      {R"({"jsonrpc":"2.0","id":1,"method":)", -32700},
      {R"("ping")", -32600},
      {R"({})", -32600},
      {R"({"id":1,"method":"ping"})", -32600},
      {R"({"jsonrpc":"2.0","id":1,"method":7})", -32600},
      {R"({"jsonrpc":"2.0","id":1.5,"method":"ping"})", -32600},
      {R"({"jsonrpc":"2.0","id":1,"method":"ping","params":"x"})", -32600},
      {R"({"jsonrpc":"2.0","id":1,"method":"ping","params":[]})", -32602},
      {R"({"jsonrpc":"2.0","id":1,"method":"initialize"})", -32602},
      {R"({"jsonrpc":"2.0","id":1,"method":"server/discover"})", -32602},
      {R"({"jsonrpc":"2.0","id":1,"method":"resources/list"})", -32601},
  };
  for (const auto& [line, code] : faults) EXPECT_EQ(code_of(ask(line)), code) << line;
}

TEST_F(ProtocolTest, RefusesAValueThatCannotBeReadByTheRequestsId) {
  for (const std::string value : {R"("\ud83d")", R"("\ude00")", "1e999"}) {
    const auto response =
        ask(R"({"jsonrpc":"2.0","method":"ping","params":{"a":)" + value + R"(},"id":7})");
    EXPECT_EQ(code_of(response), -32600) << value;
    EXPECT_EQ(number_of(response, "id"), 7) << value;
  }
}

TEST_F(ProtocolTest, NeverAnswersANotificationOrAResponse) {
  for (const auto* line : {R"({"jsonrpc":"2.0","method":"tools/call"})", " \r",
                           R"({"jsonrpc":"2.0","method":"notifications/cancelled","params":3})",
                           R"({"jsonrpc":"2.0","id":null,"error":{}})"}) {
    EXPECT_TRUE(ask(line).is_null()) << line;
  }
  EXPECT_TRUE(started.empty());
  EXPECT_TRUE(cancelled.empty());
}

TEST_F(ProtocolTest, WritesAnUnreadableIdAsTheRevisionWants) {
  EXPECT_TRUE(ask("{").at("id").is_null());
  shake_hands("2025-11-25");
  EXPECT_FALSE(ask("{").contains("id"));
}

TEST_F(ProtocolTest, EachRequestHasItsOwnEra) {
  shake_hands("2025-06-18");
  ask(R"({"jsonrpc":"2.0","id":1,"method":"tools/call","params":{)" + stateless_meta + "}}");
  ask(R"({"jsonrpc":"2.0","id":2,"method":"tools/call"})");
  ASSERT_EQ(started.size(), 2U);
  EXPECT_EQ(started[0].first.peer.revision, Revision::Jul2026);
  EXPECT_EQ(started[0].first.peer.name, "");
  EXPECT_EQ(started[1].first.peer.revision, Revision::Jun2025);
  EXPECT_EQ(started[1].first.peer.name, "agent");
}

TEST_F(ProtocolTest, ServesABareRequestUnlessTheClientIsStateless) {
  const std::string bare = R"({"jsonrpc":"2.0","id":1,"method":"tools/list"})";
  EXPECT_TRUE(ask(bare).contains("result"));
  ask(R"({"jsonrpc":"2.0","id":1,"method":"server/discover","params":{)" + stateless_meta + "}}");
  EXPECT_EQ(code_of(ask(bare)), -32602);
}

TEST_F(ProtocolTest, TakesBatchesOnlyInTheirRevision) {
  for (const auto* version : {"2024-11-05", "2025-06-18", "2025-11-25"}) {
    shake_hands(version);
    EXPECT_EQ(code_of(ask("[" + ping + "]")), -32600) << version;
  }
  shake_hands("2025-03-26");
  const auto batch = ask("[" + ping + R"(,7,{"jsonrpc":"2.0","id":2,"method":"initialize"}])");
  ASSERT_EQ(batch.size(), 3U);
  EXPECT_TRUE(batch[0].contains("result"));
  EXPECT_EQ(code_of(batch[1]), -32600);
  EXPECT_EQ(code_of(batch[2]), -32600);
  EXPECT_TRUE(ask(R"([{"jsonrpc":"2.0","method":"x"}])").is_null());
}

TEST_F(ProtocolTest, ABatchGoesOutWithoutItsCancelledRequest) {
  shake_hands("2025-03-26");
  EXPECT_TRUE(ask("[" + ping + R"(,{"jsonrpc":"2.0","id":2,"method":"tools/call"}])").is_null());
  ask(R"({"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":2}})");
  EXPECT_EQ(cancelled, std::vector<Json>{Json(2)});
  started.at(0).second->settle({});
  ASSERT_EQ(sent.size(), 1U);
  EXPECT_EQ(sent[0].size(), 1U);
}

TEST(LineReader, GivesTheSameWhereverTheInputIsCut) {
  const std::string input =
      "short\n\n"
      R"({"params":{"id":1,"text":"\\\",\"id\":2}"}, "id" : "a,b" ,"ids":3})"
      "\n"
      R"({"params":{"id":1},"method":"has no id"})"
      "\nlast";
  for (std::size_t step = 1; step <= input.size(); ++step) {
    std::vector<std::string> seen;
    LineReader reader(16, {[&](std::string_view line) { seen.emplace_back(line); },
                           [&](const std::string& id) { seen.push_back("too long " + id); }});
    for (std::size_t at = 0; at < input.size(); at += step) reader.feed(input.substr(at, step));
    reader.finish();
    EXPECT_EQ(seen, (std::vector<std::string>{"short", R"(too long "a,b")", "too long ", "last"}));
  }
}

}  // namespace
}  // namespace palms::mcp
