#include "output/encoding.hpp"

#include <utf8.h>

#include <cstddef>
#include <utility>

#include "base/text.hpp"

namespace palms::output {

std::optional<Encoding> encoding_of(std::string_view start) {
  if (start.starts_with("\xFF\xFE")) return Encoding::Utf16Little;
  if (start.starts_with("\xFE\xFF")) return Encoding::Utf16Big;
  if (start.empty() || start == "\xFF" || start == "\xFE") return std::nullopt;
  return Encoding::Utf8;
}

std::string encode(std::string_view utf8_text, Encoding encoding) {
  if (encoding == Encoding::Utf8) return std::string(utf8_text);
  std::string bytes;
  for (const char16_t unit : utf8::utf8to16(valid_utf8(utf8_text))) {
    const auto high = static_cast<char>(unit >> 8);
    const auto low = static_cast<char>(unit & 0xFF);
    bytes += encoding == Encoding::Utf16Big ? std::string{high, low} : std::string{low, high};
  }
  return bytes;
}

std::string_view Transcoder::feed(std::string_view bytes) {
  if (!encoding_) encoding_ = encoding_of(held_ + std::string(bytes.substr(0, 2)));
  if (!encoding_) {
    held_ += bytes;
    return {};
  }
  if (encoding_ != Encoding::Utf8) return convert(bytes);
  if (held_.empty()) return bytes;
  text_ = std::exchange(held_, {}).append(bytes);
  return text_;
}

std::string_view Transcoder::finish() {
  return std::exchange(held_, {}).empty() ? "" : "\uFFFD";
}

std::string_view Transcoder::convert(std::string_view bytes) {
  held_ += bytes;
  text_.clear();
  const std::size_t high = encoding_ == Encoding::Utf16Big ? 0 : 1;
  const auto unit_at = [&](std::size_t at) {
    return static_cast<char32_t>(static_cast<unsigned char>(held_[at + high]) << 8 |
                                 static_cast<unsigned char>(held_[at + 1 - high]));
  };
  std::size_t at = 0;
  for (; at + 2 <= held_.size(); at += 2) {
    char32_t point = unit_at(at);
    if ((point & 0xFC00) == 0xD800) {
      if (at + 4 > held_.size()) break;
      if ((unit_at(at + 2) & 0xFC00) == 0xDC00) {
        at += 2;
        point = 0x10000 + ((point & 0x3FF) << 10 | (unit_at(at) & 0x3FF));
      }
    }
    utf8::append(point >= 0xD800 && point < 0xE000 ? U'\uFFFD' : point, text_);
  }
  held_.erase(0, at);
  return text_;
}

}  // namespace palms::output
