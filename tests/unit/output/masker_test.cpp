#include "output/masker.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>

#include "base/text.hpp"
#include "output/encoding.hpp"
#include "output/streams.hpp"

namespace palms::output {
namespace {

TEST(Masker, FindsSecretsByNameAndLength) {
  EXPECT_THAT(
      secrets_in({{"API_TOKEN", "token-value"},
                  {"db_password", "password-value"},
                  {"SECRETS", "12345678"},
                  {"SSH_KEY", "key-value"},
                  {"A_TOKEN", "1234567"},
                  {"KEYBOARD", "not-a-secret"},
                  {"MONKEY", "not-a-secret"}}),
      ::testing::UnorderedElementsAre("token-value", "password-value", "12345678", "key-value"));
}

TEST(Masker, HoldsBackOnlyWhatMayBeASecret) {
  Masker masker({"hunter2hunter"});
  EXPECT_EQ(masker.feed("plain text\n"), "plain text\n");
  EXPECT_EQ(masker.feed("a hunter2"), "a ");
  EXPECT_EQ(masker.feed("hunter b hunt"), "[masked] b ");
  EXPECT_EQ(masker.finish(), "hunt");
}

TEST(Masker, LeavesNoPartOfOverlappingSecrets) {
  EXPECT_EQ(mask("<abcdefghijkl>", {"abcdefgh", "efghijkl"}), "<[masked]>");
  EXPECT_EQ(mask("<abcdefghijkl>", {"abcdefgh", "abcdefghijkl", "cdefghij"}), "<[masked]>");
  EXPECT_EQ(mask("abcdefghabcdefgh", {"abcdefgh"}), "[masked][masked]");
}

TEST(Masker, MasksAMultiLineValueHoweverItsLinesAreJoined) {
  const auto secrets = secrets_in({{"SSH_KEY", "first-line\nsecond-line"}});
  EXPECT_EQ(mask("first-line\nsecond-line\n", secrets), "[masked]\n[masked]\n");
  EXPECT_EQ(mask("a\nb\nc\nd\nnext", {"a\nb\nc\nd\n"}),
            "[masked]\n[masked]\n[masked]\n[masked]\nnext");
  EXPECT_EQ(mask("first-line\r\nsecond-line", secrets), "[masked]\r\n[masked]");
}

TEST(Masker, MasksUtf16Output) {
  for (const auto encoding : {Encoding::Utf16Little, Encoding::Utf16Big}) {
    EXPECT_EQ(mask(encode("\uFEFFa pässword!", encoding), {"pässword"}),
              encode("\uFEFFa [masked]!", encoding));
  }
}

RC_GTEST_PROP(Masker, ChunksMakeNoDifferenceAndNoSecretIsLeft, ()) {
  const auto letter = rc::gen::element('x', 'y', 'x', 'y', '\n');
  const auto secret =
      rc::gen::resize(6, rc::gen::nonEmpty(rc::gen::container<std::string>(letter)));
  const auto secrets = *rc::gen::container<std::vector<std::string>>(2, secret);
  const auto text = *rc::gen::container<std::string>(letter);
  Masker masker(secrets);
  std::string masked;
  for (const auto chunk : testing::cut(text, *testing::any_cuts())) masked += masker.feed(chunk);
  masked += masker.finish();
  RC_ASSERT(masked == mask(text, secrets));
  RC_ASSERT(std::ranges::count(masked, '\n') == std::ranges::count(text, '\n'));
  for (const auto& value : secrets)
    RC_ASSERT(trim(value).empty() || masked.find(value) == std::string::npos);
}

}  // namespace
}  // namespace palms::output
