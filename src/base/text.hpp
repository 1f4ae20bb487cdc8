// Small helpers for UTF-8 text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace palms {

// Replaces every invalid sequence by U+FFFD.
std::string valid_utf8(std::string_view bytes);

// The text of a file that a person saved: UTF-8, or UTF-16 where a byte-order mark says so.
Result<std::string> decode_text(std::string_view bytes);

// At most `max_bytes` of `text`, cut on a character boundary and ended with "…" when cut.
std::string clip(std::string_view text, std::size_t max_bytes);

// C0, DEL, C1, Unicode's own line breaks, and the marks that reorder the text around them.
bool is_control(char32_t point);

// What PALMS may show of text that others wrote: valid UTF-8 that cannot start a line, move a
// cursor or reorder its neighbours. Each control character becomes a space, but for those `kept`.
std::string printable(std::string_view bytes, std::string_view kept = {});

// Printable text of at most `max_bytes`, with its lines joined by single spaces.
std::string one_line(std::string_view bytes, std::size_t max_bytes);

std::string_view trim(std::string_view text);
std::string lower_ascii(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);

// "1 error", "3 errors"
std::string count_of(std::uint64_t count, std::string_view noun, std::string_view plural = {});

// "12 bytes", "1.5 MiB"
std::string describe_bytes(std::uint64_t bytes);

// `word` as a POSIX shell reads it back, quoted only where needed.
std::string shell_quote(std::string_view word);
std::string shell_join(std::span<const std::string> words);

// The candidate with the fewest edits from `word`. `candidates` must not be empty.
std::string_view nearest(std::string_view word, std::span<const std::string_view> candidates);
// Whether it is near enough to be a mistyping, with about one edit in three letters.
bool is_slip_for(std::string_view word, std::string_view name);

}  // namespace palms
