#include "cli/contract_flags.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "cli/arguments.hpp"

namespace palms::cli {
namespace {

using task::FieldType;

// A field of each kind of name, whatever the contract has today.
const std::array<task::Field, 10> sample_fields{{
    {"command", FieldType::TextList},
    {"script", FieldType::Text},
    {"env", FieldType::Environment},
    {"ready.port", FieldType::Number},
    {"ready.pattern", FieldType::Pattern},
    {"notify.pattern", FieldType::Pattern},
    {"notify.min_interval_ms", FieldType::Duration},
    {"exit_criteria.success_exit_codes", FieldType::NumberList},
    {"exit_criteria.max_duration_ms", FieldType::Duration},
    {"guard.writes", FieldType::TextList},
}};

// The request as JSON, or the message that refuses it.
std::string request_of(const std::vector<std::string>& words, std::string_view file = "{}") {
  const Syntax syntax{.takes_command = true, .flags = contract_flags(sample_fields)};
  const auto request = parse_arguments("run", syntax, words).and_then([&](const auto& arguments) {
    return with_flags(*parse_json(file), arguments, sample_fields);
  });
  return request ? dump_json(*request) : request.error().message;
}

TEST(ContractFlags, AGroupIsKeptInTheNameUnlessThatIsClearWithout) {
  EXPECT_EQ(request_of({"--ready-port", "80"}), R"({"ready":{"port":"80"}})");
  EXPECT_EQ(request_of({"--port", "80"}), R"({"ready":{"port":"80"}})");
  EXPECT_EQ(request_of({"--notify-pattern", "x"}), R"({"notify":{"pattern":"x"}})");
  EXPECT_THAT(request_of({"--pattern", "x"}), testing::HasSubstr("unknown flag"));
}

TEST(ContractFlags, ATimeIsSecondsUnlessItSaysOtherwise) {
  const std::string expected = R"({"exit_criteria":{"max_duration_ms":90000}})";
  EXPECT_EQ(request_of({"--max-duration", "90"}), expected);
  EXPECT_EQ(request_of({"--max-duration", "1m30s"}), expected);
  EXPECT_EQ(request_of({"--max-duration-ms", "5", "--max-duration=1.5m"}), expected);
  EXPECT_EQ(request_of({"--min-interval-ms", "90"}), R"({"notify":{"min_interval_ms":"90"}})");
  EXPECT_THAT(request_of({"--max-duration", "-1s"}), testing::HasSubstr("negative"));
  EXPECT_THAT(request_of({"--max-duration-ms", ""}), testing::HasSubstr("is empty"));
}

TEST(ContractFlags, AListRepeatsAndReplacesThatOfTheFile) {
  EXPECT_EQ(request_of({"--writes", "[a,b]", "--guard-writes", "c"}, R"({"guard":{"writes":"z"}})"),
            R"({"guard":{"writes":["[a,b]","c"]}})");
  EXPECT_EQ(request_of({"--writes="}), R"({"guard":{"writes":[]}})");
  EXPECT_EQ(request_of({"--success-exit-codes", "0,1", "--success-exit-codes", "[3]"}),
            R"({"exit_criteria":{"success_exit_codes":["0","1","3"]}})");
}

TEST(ContractFlags, VariablesAreAddedToThoseOfTheFile) {
  EXPECT_EQ(request_of({"--env", "A=x=y", "--unset-env", "B"}, R"({"env":"{\"C\":\"c\"}"})"),
            R"({"env":{"C":"c","A":"x=y","B":null}})");
  EXPECT_THAT(request_of({"--env", "A"}), testing::HasSubstr("NAME=VALUE"));
}

TEST(ContractFlags, ACommandOrScriptReplacesEitherInTheFile) {
  EXPECT_EQ(request_of({"--", "a"}, R"({"script":"b"})"), R"({"command":["a"]})");
  EXPECT_EQ(request_of({"-c", "a"}, R"({"command":["b"]})"), R"({"script":"a"})");
}

TEST(ContractFlags, TheCommandFlagIsAStringOnceAndAnArgvWhenRepeated) {
  EXPECT_EQ(request_of({"--command", "a b"}), R"({"command":"a b"})");
  EXPECT_EQ(request_of({"--command", "a", "--command", "", "--command", "[]"}),
            R"({"command":["a","","[]"]})");
}

TEST(ContractFlags, AFileOfTheWrongShapeIsRefused) {
  EXPECT_THAT(request_of({}, "[1]"), testing::HasSubstr("must be an object"));
  EXPECT_THAT(request_of({"--port", "1"}, R"({"ready":3})"),
              testing::HasSubstr("ready must be an object"));
}

}  // namespace
}  // namespace palms::cli
