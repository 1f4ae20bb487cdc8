#include "keeper/tail_output.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "output/decoder.hpp"
#include "output/masker.hpp"

namespace palms::keeper {
namespace {

constexpr std::size_t remembered_copy_bytes = std::size_t{512} << 10;
constexpr std::size_t most_own_bytes = std::size_t{16} << 10;

// With its newline, if it has one.
std::string_view first_line_of(std::string_view text) {
  return text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
}

// A terminal puts a carriage return before each newline.
bool is_same_line(std::string_view copied, std::string_view printed) {
  return copied == printed ||
         (printed.ends_with("\r\n") && copied.ends_with('\n') &&
          copied.substr(0, copied.size() - 1) == printed.substr(0, printed.size() - 2));
}

// For output that is too short to have a long line.
struct DecodedText final : output::LineSink {
  void take_lines(std::string_view lines) override { text += lines; }
  void take_piece(std::string_view /*piece*/, bool /*starts_line*/) override {}
  void take_long_line(std::string_view /*last*/, std::string_view abridged) override {
    text += abridged;
  }

  std::string text;
};

}  // namespace

void TailOutput::on_copied(std::string_view bytes, std::uint64_t line) {
  has_copy_ = true;
  expected_.clear();
  copied_.push_back({line, std::string(bytes)});
  copied_bytes_ += bytes.size() + sizeof(Piece);
  for (; copied_bytes_ > remembered_copy_bytes && copied_.size() > 1; copied_.pop_front())
    copied_bytes_ -= copied_.front().bytes.size() + sizeof(Piece);
}

void TailOutput::on_copy_end() {
  expected_.clear();
  copied_bytes_ = 0;
  for (auto& [line, bytes] : std::exchange(copied_, {})) {
    for (std::string_view rest = bytes; !rest.empty(); ++line) {
      if (expected_.empty() || expected_.back().bytes.ends_with('\n')) expected_.push_back({line});
      const auto part = first_line_of(rest);
      expected_.back().bytes += part;
      rest.remove_prefix(part.size());
    }
  }
}

std::string_view TailOutput::without_repeats(std::string_view bytes, std::uint64_t line) {
  if (!held_.empty()) bytes = passed_ = std::exchange(held_, {}).append(bytes);
  while (!expected_.empty() && !bytes.empty()) {
    const auto printed = first_line_of(bytes);
    const auto same = std::ranges::find_if(
        expected_, [&](const Piece& copied) { return is_same_line(copied.bytes, printed); });
    if (same != expected_.end()) {
      remember(printed, same->line);
      expected_.erase(expected_.begin(), same + 1);
    } else if (std::ranges::any_of(expected_, [&](const Piece& copied) {
                 return copied.bytes.starts_with(printed);
               })) {
      held_ = printed;
    } else {
      expected_.clear();
      break;
    }
    bytes.remove_prefix(printed.size());
  }
  remember(bytes, line);
  return bytes;
}

std::string TailOutput::finish(std::uint64_t line) {
  remember(held_, line);
  return std::exchange(held_, {});
}

void TailOutput::remember(std::string_view bytes, std::uint64_t line) {
  own_is_whole_ = own_is_whole_ && own_.size() + bytes.size() <= most_own_bytes;
  for (; own_is_whole_ && !bytes.empty(); ++line) {
    if (own_.empty() || own_.ends_with('\n')) own_lines_.push_back(line);
    const auto part = first_line_of(bytes);
    own_ += part;
    bytes.remove_prefix(part.size());
  }
}

std::optional<std::string> TailOutput::own_output(const output::Budget& budget,
                                                  const std::vector<std::string>& secrets) const {
  if (!has_copy_ || !own_is_whole_) return std::nullopt;
  DecodedText decoded;
  output::Decoder decoder(decoded);
  decoder.feed(output::mask(own_, secrets));
  decoder.finish();
  const auto texts = split(decoded.text, '\n');
  std::vector<output::NumberedLine> lines;
  for (std::size_t i = 0; i < std::min(texts.size(), own_lines_.size()); ++i) {
    const auto place =
        std::ranges::upper_bound(lines, own_lines_[i], {}, &output::NumberedLine::number);
    lines.insert(place, {own_lines_[i], texts[i]});
  }
  return output::condense_success(std::move(lines), budget);
}

}  // namespace palms::keeper
