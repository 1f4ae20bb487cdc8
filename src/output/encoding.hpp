// Output is UTF-8, or UTF-16 where it opens with a byte-order mark. Nothing else is guessed.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace palms::output {

enum class Encoding { Utf8, Utf16Little, Utf16Big };

// Empty while `start`, the first bytes of a stream, is too short to tell.
std::optional<Encoding> encoding_of(std::string_view start);

std::string encode(std::string_view utf8_text, Encoding encoding);

// Turns a stream, cut anywhere, into UTF-8. Bytes of a UTF-8 stream pass unchecked and uncopied.
class Transcoder {
 public:
  Transcoder() = default;
  // For a stream that is entered in its middle, at an even offset.
  explicit Transcoder(Encoding encoding) : encoding_(encoding) {}

  // Both results are valid until the next call.
  std::string_view feed(std::string_view bytes);
  std::string_view finish();

  Encoding encoding() const { return encoding_.value_or(Encoding::Utf8); }

 private:
  std::string_view convert(std::string_view bytes);

  std::optional<Encoding> encoding_;
  std::string held_;  // half a mark, half a unit or half a surrogate pair
  std::string text_;
};

}  // namespace palms::output
