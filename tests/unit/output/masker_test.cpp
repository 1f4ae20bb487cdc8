#include "output/masker.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>

#include "base/text.hpp"
#include "output/encoding.hpp"
#include "output/secret_rules.hpp"
#include "output/streams.hpp"

namespace palms::output {
namespace {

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

TEST(Masker, PassesAPromptOnAtOnce) {
  for (const auto* prompt : {"Password: ", "Token:", "Continue? y/n", "API_KEY=", "Enter a key",
                             "Listening on http://localhost:3000", "\x1B[1mName\x1B[0m"}) {
    EXPECT_EQ(Masker({}).feed(prompt), prompt);
  }
}

TEST(Masker, KeepsColourCodesAroundASecret) {
  EXPECT_EQ(mask("\x1B[31mhunter\x1B[m\x1B[K2hunter\x1B[0m!", {"hunter2hunter"}),
            "\x1B[31m[masked]\x1B[0m!");
}

TEST(Masker, PassesOnAnEndlessRowOfColourCodes) {
  Masker masker({"hunter2hunter"});
  const auto codes = testing::times(100000, "\x1B[0m");
  std::size_t passed = masker.feed("hunter").size();
  for (int i = 0; i < 10; ++i) passed += masker.feed(codes).size();
  EXPECT_EQ(passed, 6 + 10 * codes.size());
}

RC_GTEST_PROP(Masker, LeavesOutputWithoutSecretsAsItIs, ()) {
  const auto bytes = *testing::any_output();
  Masker masker({"hunter2hunter"});
  std::string masked;
  for (const auto chunk : testing::cut(bytes, *testing::any_cuts())) masked += masker.feed(chunk);
  RC_ASSERT(masked.append(masker.finish()) == bytes);
}

}  // namespace
}  // namespace palms::output
