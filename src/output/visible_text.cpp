#include "output/visible_text.hpp"

#include <algorithm>
#include <iterator>
#include <optional>

#include "output/ascii.hpp"

namespace palms::output {
namespace {

// Of the code for a colour, for erasing or for the usual character set that opens `text`: 0 for any
// other, and none while the text is too short to tell.
std::optional<std::size_t> style_code_size(std::string_view text) {
  constexpr std::size_t max_code_bytes = 64;
  if (text.size() < 3)
    return text.size() == 1 || is_one_of(text[1], "[(") ? std::nullopt
                                                        : std::optional<std::size_t>(0);
  if (text[1] != '[') return text.starts_with("\x1B(B") ? 3 : 0;
  const auto parameters =
      leading(text.substr(2, max_code_bytes), [](char byte) { return byte >= '0' && byte <= ';'; });
  const std::size_t end = 2 + parameters.size();
  if (end == text.size()) return std::nullopt;
  return text[end] == 'm' || text[end] == 'K' ? end + 1 : 0;
}

}  // namespace

void VisibleText::assign(std::string_view raw, Encoding encoding, bool ended) {
  unit_bytes_ = encoding == Encoding::Utf8 ? 1 : 2;
  if (unit_bytes_ == 2) {
    const std::size_t high = encoding == Encoding::Utf16Big ? 0 : 1;
    narrowed_.clear();
    for (std::size_t at = 0; at + 1 < raw.size(); at += 2)
      narrowed_ += static_cast<char>(raw[at + 1 - high] | (raw[at + high] != 0 ? 0x80 : 0));
    raw = narrowed_;
  }
  codes_.clear();
  stripped_.clear();
  std::size_t copied = 0;
  for (auto at = raw.find('\x1B'); at != std::string_view::npos; at = raw.find('\x1B', at + 1)) {
    const auto size = style_code_size(raw.substr(at));
    if (!size && !ended) raw = raw.substr(0, at);
    if (size.value_or(0) == 0) continue;
    stripped_ += raw.substr(copied, at - copied);
    copied = at + *size;
    codes_.push_back({stripped_.size(), copied - stripped_.size()});
  }
  text_ = codes_.empty() ? raw : stripped_.append(raw.substr(copied));
}

std::size_t VisibleText::raw_start(std::size_t position) const {
  const auto next = std::ranges::upper_bound(codes_, position, {}, &Code::position);
  return (position + (next == codes_.begin() ? 0 : std::prev(next)->hidden)) * unit_bytes_;
}

}  // namespace palms::output
