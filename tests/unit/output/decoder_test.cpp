#include "output/decoder.hpp"

#include <gtest/gtest.h>

#include <string>

#include "output/streams.hpp"

namespace palms::output {
namespace {

using namespace std::string_literals;

struct Transcript final : LineSink {
  void take_lines(std::string_view lines) override { text += lines; }
  void take_piece(std::string_view, bool) override {}
  void take_long_line(std::string_view, std::string_view abridged) override { text += abridged; }

  std::string text;
};

// Also checks that it makes no difference when the bytes come one by one.
std::string decoded(std::string_view bytes, os::CodePage code_page = nullptr) {
  const auto in_chunks_of = [&](std::size_t size) {
    Transcript transcript;
    Decoder decoder(transcript, {}, code_page);
    for (const auto chunk : testing::cut(bytes, {size})) decoder.feed(chunk);
    decoder.finish();
    return transcript.text;
  };
  EXPECT_EQ(in_chunks_of(1), in_chunks_of(bytes.size()));
  return in_chunks_of(bytes.size());
}

TEST(Decoder, KeepsTextIndentationAndBlankLines) {
  EXPECT_EQ(decoded("a\n\n\t  é 😀 \r\nlast"), "a\n\n\t  é 😀 \nlast\n");
  EXPECT_EQ(decoded(""), "");
}

TEST(Decoder, DropsTerminalCodes) {
  EXPECT_EQ(decoded("\x1B[1;31mred\x1B[0m \x1B[?25l\x1B(Bx\x1B=\n\x1B[0m"), "red x\n");
  EXPECT_EQ(decoded("\x1B]8;;file:///é\x1B\\link\x1B]8;;\a \x1BPq\r#0\x1B\\end\n"), "link end\n");
}

TEST(Decoder, ANewlineEndsAnUnfinishedCode) {
  EXPECT_EQ(decoded("a\x1B]0;title\nb\x1B[12\nc\n"), "a\nb\nc\n");
}

TEST(Decoder, RedrawsLeaveWhatATerminalShows) {
  EXPECT_EQ(decoded("\r\x1B[2K4999\r\x1B[2K5000\n"), "5000\n");
  EXPECT_EQ(decoded("working\rdone   \n"), "done\n");
  EXPECT_EQ(decoded("working\rdone\x1B[K\n"), "done\n");
  EXPECT_EQ(decoded("10% of a\r99\n"), "99% of a\n");
  EXPECT_EQ(decoded("kept\r\r\n"), "kept\n");
  EXPECT_EQ(decoded("spin\x1B[1G\x1B[0Kok\n"), "ok\n");
  EXPECT_EQ(decoded("a\x1B[2Cb\x1B[4Dc\n"), "c  b\n");
  EXPECT_EQ(decoded("a\x1B"
                    "7 50%\x1B"
                    "8\x1B[K!\n"),
            "a!\n");
}

TEST(Decoder, BackspacesOverwriteWholeCharacters) {
  EXPECT_EQ(decoded("aé😀\b\bxé\n\b\bz\n"), "axé\nz\n");
}

TEST(Decoder, ReplacesInvalidBytesAndDropsControls) {
  EXPECT_EQ(decoded("a\0b\xFF\xED\xA0\x80\x7F\xC2\x9B\n"s), "ab\uFFFD\uFFFD\n");
  EXPECT_EQ(decoded("\xE2\x82x\xF0\x9F"), "\uFFFDx\uFFFD\n");
  EXPECT_EQ(decoded("\xFF"), "\uFFFD\n");
}

TEST(Decoder, KeepsTheWordsOfABinaryLine) {
  EXPECT_EQ(decoded("ELF\xFF\xFF\xFF\xFF\0\0\0ab\x01\x90"
                    "ERROR: no\x1B]\r\x90xyz\0last\n\xFF é\n"s),
            "ELF\uFFFD\uFFFD\uFFFD\uFFFD ERROR: no last\n\uFFFD é\n");
  const std::string junk(100, '\x90');
  EXPECT_EQ(decoded("\x01\x02" + junk + "abc" + junk + "word" + junk),
            "\uFFFD\uFFFD\uFFFD\uFFFD word\n");
}

TEST(Decoder, TheLineAfterABinaryOneIsBinaryOnlyIfItShowsThat) {
  const std::string binary = "\x01\x02\x90\x90\x90\x90.\n";
  const std::string shown = "\uFFFD\uFFFD\uFFFD\uFFFD.\n";
  EXPECT_EQ(decoded(binary + "head\x90\x01z\x02tail\n\x01\x02"), shown + " head tail\n\n");
  EXPECT_EQ(decoded(binary + "\x1B[31mé\x1B[0m\x01\nok"), shown + "é\nok\n");
  const std::string text = testing::times(200, "é");
  EXPECT_EQ(decoded(binary + text + "\x01\x02"), shown + text + "\n");
  EXPECT_EQ(decoded(binary + "ok"), shown + "ok\n");
}

TEST(Decoder, ReadsUtf16OnlyAfterAByteOrderMark) {
  for (const auto encoding : {Encoding::Utf16Little, Encoding::Utf16Big, Encoding::Utf8}) {
    EXPECT_EQ(decoded(encode("\uFEFFé\u0A0A😀\r\nb", encoding)), "é\u0A0A😀\nb\n");
  }
  EXPECT_EQ(decoded("\xFF\xFE\x3D\xD8"
                    "a\0b"s),
            "\uFFFDa\uFFFD\n");
  EXPECT_EQ(decoded("\xE9\0\n\0"s), "\uFFFD\n");
}

TEST(Decoder, AbridgesALongLineAndLetsARedrawReplaceIt) {
  const std::string line = "start" + testing::times(50000, "😀") + "end";
  const auto text = decoded(line + "\r\nnext\n");
  EXPECT_LT(text.size(), max_line_bytes);
  EXPECT_TRUE(text.starts_with("start😀"));
  EXPECT_NE(text.find("😀…😀"), std::string::npos);
  EXPECT_TRUE(text.ends_with("😀end\nnext\n"));
  EXPECT_EQ(decoded(line + "\rshort\n"), "short\n");
}

TEST(Decoder, NothingButANewlineBreaksOrReordersALine) {
  EXPECT_EQ(decoded("a\u2028b\u2029c\xC2\x85"
                    "d\xE2\x80\xAE"
                    "e\xE2\x81\xA6"
                    "f\n"),
            "a b cdef\n");
}

TEST(Decoder, ALineThatIsNotUtf8IsReadInTheCodePage) {
  const os::CodePage page = [](std::string_view bytes) {
    std::string text;
    for (const char byte : bytes) text += byte == '\x81' ? "ü" : std::string(1, byte);
    return text;
  };
  EXPECT_EQ(decoded("50%\r\x1B[1mung\x81ltig\r\ngrün\n\x81", page), "ungültig\ngrün\nü\n");
}

}  // namespace
}  // namespace palms::output
