#include <gtest/gtest.h>

#include <string>

#include "base/json.hpp"
#include "base/text.hpp"

namespace palms {
namespace {

TEST(Printable, NoControlCharacterIsShown) {
  for (const std::string control : {"\n", "\r", "\v", "\x1B", "\x7F", "\xC2\x85", "\xC2\x9B",
                                    "\u2028", "\u2029", "\xE2\x80\xAE", "\xE2\x81\xA7"}) {
    const auto text = "é" + control + "b";
    EXPECT_EQ(printable(text), "é b");
    EXPECT_EQ(one_line(text, 100), "é b");
    const auto json = dump_json(text);
    EXPECT_EQ(printable(json), json);
    EXPECT_EQ(Json::parse(json), text);
  }
  EXPECT_EQ(printable("a\tb\n\xFF", "\t"), "a\tb \uFFFD");
  EXPECT_EQ(one_line(" a\r\n\r\nb c d\n", 6), "a b…");
}

}  // namespace
}  // namespace palms
