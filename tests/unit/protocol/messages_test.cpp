#include "protocol/messages.hpp"

#include <gtest/gtest.h>

#include "base/json.hpp"

namespace palms::protocol {
namespace {

// As version 1 wrote them. Its keepers and callers may still be running.
TEST(Messages, VersionOnesRequestsKeepTheirBytes) {
  for (const auto* text : {
           R"({"op":"watch","progress":true})",
           R"({"op":"status"})",
           R"({"op":"join","caller":"c","request_id":"r"})",
           R"({"op":"stop","status":"SUPERSEDED","by":"b","reason":"r"})",
           R"({"op":"declare","id":"i","any_end":true,"for_ms":60000,"by":"b","reason":"r"})",
           R"({"op":"shorten","id":"i","for_ms":2000})",
           R"({"op":"seek","pattern":"p"})",
           R"({"op":"input","bytes":"y","eof":true,"typing":true,"by":"b"})",
           R"({"op":"attach"})",
           R"({"op":"resize","columns":100,"rows":30})",
           R"({"op":"signalled","by":"b","reason":"r"})",
           R"({"op":"hang_up","errors":true})",
       }) {
    const auto json = parse_json(text).value();
    EXPECT_EQ(pack(to_json(request_from(json).value())), pack(json)) << text;
  }
}

TEST(Messages, VersionOnesRepliesKeepTheirBytes) {
  const auto record = task::to_json({.run_id = "r"}, task::Detail::Full);
  for (const auto& json : std::vector<Json>{
           {{"op", "changed"}, {"record", record}},
           {{"op", "answer"}, {"record", record}},
           {{"op", "answer"}, {"record", record}, {"refused", "closed"}},
           {{"op", "hopeless"}, {"record", record}},
           {{"op", "stuck"}, {"record", record}},
           {{"op", "ended"}, {"record", record}},
           {{"op", "notice"}, {"kind", "prompt"}},
           {{"op", "progress"}, {"line", "l"}, {"text", "t"}},
           {{"op", "output"}, {"bytes", "\xff"}, {"errors", true}},
           {{"op", "match"}, {"number", 7}, {"line", "l"}},
           {{"op", "starting"}},
           {{"op", "undeclared"}},
       }) {
    EXPECT_EQ(pack(to_json(reply_from(json).value())), pack(json)) << dump_json(json);
  }
}

TEST(Messages, WhatIsUnknownOrDamagedIsNoMessage) {
  EXPECT_FALSE(request_from({{"op", "teleport"}}));
  EXPECT_FALSE(reply_from({{"op", "ended"}, {"record", 1}}));
  EXPECT_TRUE(request_from({{"op", "status"}, {"added_later", 1}}));
}

TEST(Messages, UnknownAnswersOnlyARequestThatGetsAnAnswer) {
  EXPECT_TRUE(is_answer(reply::Unknown{"status"}));
  EXPECT_FALSE(is_answer(reply::Unknown{"resize"}));
}

}  // namespace
}  // namespace palms::protocol
