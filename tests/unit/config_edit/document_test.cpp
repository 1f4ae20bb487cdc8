#include "config_edit/document.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

namespace palms::config_edit {
namespace {

using ::testing::HasSubstr;

std::string after_setting(const std::string& text, const KeyPath& path, const Json& value,
                          Syntax syntax = Syntax::LooseJson) {
  auto document = Document::parse("f", text, syntax).value();
  const auto done = document.set(path, value);
  return done ? document.text() : done.error().message;
}

std::string after_erasing(const std::string& text, const KeyPath& path,
                          Syntax syntax = Syntax::LooseJson) {
  auto document = Document::parse("f", text, syntax).value();
  const auto done = document.erase(path);
  return done ? document.text() : done.error().message;
}

std::string refusal_of(const std::string& text, Syntax syntax = Syntax::Json) {
  const auto document = Document::parse("f", text, syntax);
  return document ? "accepted" : document.error().message;
}

TEST(JsonDocument, ANewMemberFollowsTheStyleOfItsFile) {
  EXPECT_EQ(after_setting("", {"k"}, 1), "{\n  \"k\": 1\n}\n");
  EXPECT_EQ(after_setting(R"({"a":0})", {"b", "k"}, 1), R"({"a":0,"b":{"k":1}})");
  EXPECT_EQ(after_setting("{\r\n\t\"a\": {}\r\n}", {"a", "k"}, 1),
            "{\r\n\t\"a\": {\r\n\t\t\"k\": 1\r\n\t}\r\n}");
  EXPECT_EQ(after_setting("{\n \"a\": 0 // on a\n}", {"k"}, 1),
            "{\n \"a\": 0, // on a\n \"k\": 1\n}");
  EXPECT_EQ(after_setting("{\n \"a\": 0,\n}", {"k"}, 1), "{\n \"a\": 0,\n \"k\": 1,\n}");
  EXPECT_EQ(after_setting("// only this", {"k"}, 1), "// only this\n{\n  \"k\": 1\n}\n");
}

TEST(JsonDocument, AKeyIsFoundHoweverItIsSpelled) {
  EXPECT_EQ(after_setting(R"({"\u006b":0})", {"k"}, 1), R"({"\u006b":1})");
  EXPECT_EQ(after_setting(R"({"k":"\ud83c\udf34"})", {"k"}, "🌴"), R"({"k":"\ud83c\udf34"})");
}

TEST(JsonDocument, ValuesThatOnlyJavaScriptAcceptsAreKept) {
  EXPECT_EQ(after_setting(R"({"cut":"\ud83c","n":1e999})", {"k"}, 1),
            R"({"cut":"\ud83c","n":1e999,"k":1})");
}

TEST(JsonDocument, ErasingKeepsCommentsAndMendsCommas) {
  EXPECT_EQ(after_erasing(R"({"k":1,"a":0})", {"k"}), R"({"a":0})");
  EXPECT_EQ(after_erasing("{\n \"a\": 0, // x\n // y\n \"k\": 1\n}", {"k"}),
            "{\n \"a\": 0 // x\n // y\n}");
  EXPECT_EQ(after_erasing("{ // x\n \"k\": 1 }", {"k"}), "{ // x\n  }");
  EXPECT_EQ(after_erasing(R"({"l":[0,1,2]})", {"l", "1"}), R"({"l":[0,2]})");
}

TEST(JsonDocument, AFaultNamesItsPlaceAndQuotesNothing) {
  EXPECT_EQ(refusal_of("{\n \"é\": hunter2\n}"), "f, line 2, column 7: expected a value");
  EXPECT_THAT(refusal_of("{\"a\": 1,\r\n}"), HasSubstr("line 1, column 8"));
  EXPECT_THAT(refusal_of("{\"a\":1,}", Syntax::JsonWithComments), HasSubstr("no comma after"));
  EXPECT_THAT(refusal_of("{“a”: 1}"), HasSubstr("curly quote"));
  EXPECT_THAT(refusal_of("{} // x"), HasSubstr("no comments"));
  EXPECT_THAT(refusal_of("{\"a\": \"b"), HasSubstr("the file ends"));
  EXPECT_THAT(refusal_of("\n[]"), HasSubstr("line 2, column 1: the whole file must be an object"));
  EXPECT_THAT(refusal_of(std::string(100000, '[')), HasSubstr("nested over"));
  EXPECT_THAT(refusal_of("\xFF\xFE{"), HasSubstr("UTF-16"));
}

TEST(JsonDocument, ARepeatedKeyIsRefusedOnlyOnTheWay) {
  const auto document = Document::parse("f", R"({"a":{},"a":{},"b":{}})", Syntax::Json).value();
  EXPECT_TRUE(document.require({"b", "k"}, Json::value_t::object));
  EXPECT_THAT(document.require({"a", "k"}, Json::value_t::object).error().message,
              HasSubstr("column 13: \"a\" is there twice"));
}

TEST(TomlDocument, ANewKeyJoinsItsTableInWhateverFormThatHas) {
  const auto added = [](const std::string& text) {
    return after_setting(text, {"a", "b", "k"}, 1, Syntax::Toml);
  };
  EXPECT_EQ(added("[a.b] # x\n  j = 0\n[c]\n"), "[a.b] # x\n  j = 0\n  k = 1\n[c]\n");
  EXPECT_EQ(added("a.\"b\".j = 0\r\n"), "a.\"b\".j = 0\r\na.b.k = 1\r\n");
  EXPECT_EQ(added("[a]\nb = { j = 0 }"), "[a]\nb = { j = 0, k = 1 }");
  EXPECT_EQ(added("a = {}\n"), "a = {b.k = 1}\n");
  EXPECT_EQ(added("[a.b.c]\n"), "[a.b.c]\n\n[a.b]\nk = 1\n");
  EXPECT_EQ(added("[a.b]\nk = [\n 0, # ]\n] # x\n"), "[a.b]\nk = 1 # x\n");
}

TEST(TomlDocument, ErasingTakesEveryPartOfATableAndNoLookAlike) {
  EXPECT_EQ(after_erasing("s = '''\n[a.b]\n'''\n\n[a.b]\nj = 0\n# on c\n[c]\n\n[a.b.d]\nj = 0\n",
                          {"a", "b"}, Syntax::Toml),
            "s = '''\n[a.b]\n'''\n# on c\n[c]\n");
  EXPECT_EQ(after_erasing("a = { b.j = 0, c = 1, b.k = { l = 2 } }", {"a", "b"}, Syntax::Toml),
            "a = { c = 1 }");
}

TEST(TomlDocument, AFaultNamesItsPlace) {
  EXPECT_THAT(refusal_of("a = 1\nb = \n", Syntax::Toml), HasSubstr("f, line 2, column 5"));
}

TEST(TomlDocument, AnEditThatWouldChangeMoreIsRefused) {
  EXPECT_THAT(after_setting("[a.k]\nj = 0\n", {"a", "k"}, 1, Syntax::Toml),
              HasSubstr("cannot be changed without changing more"));
}

}  // namespace
}  // namespace palms::config_edit
