#include "base/text.hpp"

#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>
#include <iterator>
#include <numeric>
#include <utility>

namespace palms {
namespace {

// Two neighbours in each other's place are one edit.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  auto above = row;
  for (std::size_t i = 0; i < from.size(); ++i) {
    const auto two_above = std::exchange(above, row);
    row[0] = i + 1;
    for (std::size_t j = 0; j < to.size(); ++j) {
      row[j + 1] = std::min({above[j] + (from[i] == to[j] ? 0 : 1), above[j + 1] + 1, row[j] + 1});
      if (i > 0 && j > 0 && from[i] == to[j - 1] && from[i - 1] == to[j])
        row[j + 1] = std::min(row[j + 1], two_above[j - 1] + 1);
    }
  }
  return row.back();
}

// A name that only lacks its last parts, such as its unit, is one slip away.
std::size_t slips_between(std::string_view word, std::string_view name) {
  const bool cut_short = name.size() > word.size() && name.starts_with(word) &&
                         (name[word.size()] == '_' || name[word.size()] == '-');
  return cut_short ? 1 : edit_distance(word.substr(0, 100), name);
}

Result<std::string> from_utf16(std::string_view bytes, bool big_endian) {
  if (bytes.size() % 2 != 0) return fail(Errc::BadInput, "the UTF-16 text is cut short");
  std::u16string units;
  for (std::size_t i = 0; i < bytes.size(); i += 2) {
    const auto high = static_cast<unsigned char>(bytes[big_endian ? i : i + 1]);
    const auto low = static_cast<unsigned char>(bytes[big_endian ? i + 1 : i]);
    units.push_back(static_cast<char16_t>((high << 8) | low));
  }
  try {
    return utf8::utf16to8(units);
  } catch (const utf8::exception&) {
    return fail(Errc::BadInput, "the text is not valid UTF-16; save it as UTF-8");
  }
}

}  // namespace

std::string valid_utf8(std::string_view bytes) {
  return utf8::replace_invalid(bytes);
}

Result<std::string> decode_text(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE")) return from_utf16(bytes.substr(2), false);
  if (bytes.starts_with("\xFE\xFF")) return from_utf16(bytes.substr(2), true);
  if (utf8::starts_with_bom(bytes)) bytes.remove_prefix(3);
  if (const auto bad = utf8::find_invalid(bytes); bad != std::string_view::npos) {
    const auto line = std::ranges::count(bytes.substr(0, bad), '\n') + 1;
    return fail(Errc::BadInput, fmt::format("line {} is not valid UTF-8; save it as UTF-8", line));
  }
  return std::string(bytes);
}

std::string clip(std::string_view text, std::size_t max_bytes) {
  constexpr std::string_view ellipsis = "…";
  if (text.size() <= max_bytes) return std::string(text);
  if (max_bytes < ellipsis.size()) return {};
  std::size_t end = max_bytes - ellipsis.size();
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xC0) == 0x80) --end;
  return std::string(text.substr(0, end)).append(ellipsis);
}

bool is_control(char32_t point) {
  return point < 0x20 || (point >= 0x7F && point <= 0x9F) || (point >= 0x2028 && point <= 0x202E) ||
         (point >= 0x2066 && point <= 0x2069);
}

std::string printable(std::string_view bytes, std::string_view kept) {
  const auto valid = valid_utf8(bytes);
  std::string text;
  for (auto next = valid.begin(); next != valid.end();) {
    const auto start = next;
    if (is_control(utf8::unchecked::next(next)) && kept.find(*start) == std::string_view::npos) {
      text += ' ';
    } else {
      text.append(start, next);
    }
  }
  return text;
}

std::string one_line(std::string_view bytes, std::size_t max_bytes) {
  std::string line;
  for (const char byte : trim(bytes)) {
    const bool breaks = byte == '\n' || byte == '\r' || byte == '\t';
    if (!breaks || !line.ends_with(' ')) line += breaks ? ' ' : byte;
    if (line.size() / 3 > max_bytes) break;  // a control character takes three bytes at most
  }
  return clip(printable(line), max_bytes);
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const auto first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lower_ascii(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string count_of(std::uint64_t count, std::string_view noun, std::string_view plural) {
  if (count == 1) return fmt::format("1 {}", noun);
  return plural.empty() ? fmt::format("{} {}s", count, noun) : fmt::format("{} {}", count, plural);
}

std::string describe_bytes(std::uint64_t bytes) {
  if (bytes < 1024) return count_of(bytes, "byte");
  auto size = static_cast<double>(bytes) / 1024;
  for (const auto* unit : {"KiB", "MiB"}) {
    if (size < 1024) return fmt::format("{:.1f} {}", size, unit);
    size /= 1024;
  }
  return fmt::format("{:.1f} GiB", size);
}

std::string shell_quote(std::string_view word) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=@%:,./";
  if (!word.empty() && word.find_first_not_of(plain) == std::string_view::npos) {
    return std::string(word);
  }
  return fmt::format("'{}'", fmt::join(split(word, '\''), "'\\''"));
}

std::string shell_join(std::span<const std::string> words) {
  std::string line;
  for (const auto& word : words) line.append(line.empty() ? "" : " ").append(shell_quote(word));
  return line;
}

std::string_view nearest(std::string_view word, std::span<const std::string_view> candidates) {
  return *std::ranges::min_element(
      candidates, {}, [&](std::string_view candidate) { return slips_between(word, candidate); });
}

bool is_slip_for(std::string_view word, std::string_view name) {
  return slips_between(word, name) * 3 <= word.size() + 1;
}

}  // namespace palms
