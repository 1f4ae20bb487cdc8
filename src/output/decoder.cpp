#include "output/decoder.hpp"

#include <utf8.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "base/text.hpp"
#include "output/ascii.hpp"
#include "output/bytes.hpp"

namespace palms::output {
namespace {

// Under the line limit, so a line inside one slice is never long; and small enough to stay in the
// processor's nearest cache while the sink reads it again.
constexpr std::size_t slice_bytes = std::size_t{16} << 10;
constexpr std::size_t min_uncopied_bytes = 2048;
constexpr std::size_t abridged_end_bytes = 8192;
constexpr std::size_t max_cursor_move = 500;
// A line that has had this many of both is binary from there on.
constexpr std::size_t invalid_characters_of_binary = 4;
constexpr std::size_t odd_controls_of_binary = 2;
// After a binary line, the odd controls alone are enough, within this many bytes of the next.
constexpr std::size_t max_held_bytes = 128;
constexpr char cancel = 0x18;
constexpr char substitute = 0x1A;
constexpr char escape = 0x1B;

// Of the code that opens `text`, if that sets a colour or erases the empty rest of a line; else 0.
std::size_t colour_code_size(std::string_view text) {
  if (!text.starts_with("\x1B[")) return 0;
  const auto parameters =
      leading(text.substr(2), [](char byte) { return is_digit(byte) || byte == ';'; });
  const auto command = text.substr(2 + parameters.size(), 1);
  return command == "m" || (command == "K" && parameters.empty()) ? parameters.size() + 3 : 0;
}

// Such as NUL, for which a terminal has no use.
bool is_odd_control(char byte) {
  constexpr std::uint32_t odd = 0xF2FF007F;  // by code: not BEL to SI, nor CAN, SUB and ESC
  const auto code = static_cast<unsigned char>(byte);
  return ((odd >> (code % 32)) & static_cast<unsigned>(code < 32)) != 0;
}

}  // namespace

Decoder::Decoder(LineSink& sink, Transcoder transcoder, os::CodePage code_page)
    : sink_(sink), transcoder_(std::move(transcoder)), code_page_(code_page) {}

void Decoder::feed(std::string_view bytes) {
  // Transcoding makes text half as long again at most.
  for (std::size_t at = 0; at < bytes.size(); at += slice_bytes) {
    decode(transcoder_.feed(bytes.substr(at, slice_bytes)));
  }
  flush();
}

void Decoder::finish() {
  decode(transcoder_.finish());
  if (line_.size() > 0 || !long_start_.empty() || !character_.empty() || !held_.empty() ||
      state_ == State::Binary)
    decode("\n");
  flush();
}

std::string Decoder::open_line() const {
  const auto text = line_.text();
  if (!held_.empty()) return printable(held_, "\t");
  if (is_in_code_page()) return printable(code_page_(undecoded_), "\t");
  if (long_start_.empty()) return std::string(text);
  const auto end = character_start(text, text.size() - std::min(text.size(), piece_overlap_bytes));
  return (long_start_ + "…").append(text.substr(end));
}

void Decoder::decode(std::string_view text) {
  while (!text.empty()) {
    if (state_ == State::AfterBinary) text.remove_prefix(hold_line_start(text));
    while (!line_begun_) {
      text.remove_prefix(pass_plain_lines(text));
      const std::size_t passed = pass_simple_lines(text);
      if (passed == 0) break;
      text.remove_prefix(passed);
    }
    if (state_ == State::Text && character_.empty()) {
      text.remove_prefix(take_text(text));
      if (!text.empty() && invalid_characters_ >= invalid_characters_of_binary &&
          odd_controls_ >= odd_controls_of_binary)
        state_ = State::Binary;
    }
    if (state_ == State::Binary) text.remove_prefix(take_binary(text));
    if (text.empty()) break;
    take_byte(text.front());
    // Then further NULs change nothing.
    const bool skips_nuls =
        text.front() == '\0' && invalid_characters_ == 0 && odd_controls_ >= odd_controls_of_binary;
    text.remove_prefix(skips_nuls ? std::min(text.find_first_not_of('\0'), text.size()) : 1);
  }
}

// Most output is whole lines that need no decoding.
std::size_t Decoder::pass_plain_lines(std::string_view text) {
  const std::size_t plain = plain_prefix(text);
  if (plain < min_uncopied_bytes) return 0;
  const auto lines = text.substr(0, text.rfind('\n', plain - 1) + 1);
  flush();
  if (!lines.empty()) sink_.take_lines(lines);
  return lines.size();
}

// Most of the rest only has colours, or a carriage return before each newline.
std::size_t Decoder::pass_simple_lines(std::string_view text) {
  std::size_t passed = 0;
  std::size_t whole_size = batch_.size();
  for (std::size_t at = 0; at < text.size() && passed < min_uncopied_bytes;) {
    const auto run = text.substr(at, plain_run(text.substr(at)));
    batch_ += run;
    at += run.size();
    const auto rest = text.substr(at);
    if (rest.starts_with('\n') || rest.starts_with("\r\n")) {
      batch_ += '\n';
      whole_size = batch_.size();
      passed = at += rest.front() == '\r' ? 2 : 1;
    } else if (const std::size_t size = colour_code_size(rest)) {
      at += size;
    } else {
      break;
    }
  }
  batch_.resize(whole_size);
  if (batch_.size() >= slice_bytes) flush();
  return passed;
}

std::size_t Decoder::take_text(std::string_view text) {
  const std::size_t size = plain_run(text);
  put_plain(text.substr(0, size));
  return size;
}

// A long line must be cut at the same places however it arrives.
void Decoder::put_plain(std::string_view text) {
  while (!text.empty()) {
    const auto part =
        text.substr(0, line_.size() < max_line_bytes ? max_line_bytes - line_.size() : 1);
    put(part);
    text.remove_prefix(part.size());
  }
}

// Holds bytes back until they show whether this line is binary too.
std::size_t Decoder::hold_line_start(std::string_view text) {
  const std::size_t most = std::min(text.size(), max_held_bytes - held_.size());
  std::size_t size = 0;
  while (size < most && text[size] != '\n' && odd_controls_ < odd_controls_of_binary)
    odd_controls_ += is_odd_control(text[size++]) ? 1 : 0;
  held_ += text.substr(0, size);
  if (odd_controls_ >= odd_controls_of_binary) {
    state_ = State::Binary;
    take_binary(held_);
    held_.clear();
  } else if (size < text.size()) {
    state_ = State::Text;
    odd_controls_ = 0;
    decode(std::exchange(held_, {}));
  }
  return size;
}

// As strings(1) does, up to the line's end. No terminal code counts here.
std::size_t Decoder::take_binary(std::string_view text) {
  auto rest = text;
  while (!rest.empty() && rest.front() != '\n') {
    if (!in_word_ && word_start_.empty()) rest.remove_prefix(find_plain_word(rest));
    const auto run = rest.substr(0, plain_run(rest));
    if (!in_word_ && word_start_.size() + run.size() >= plain_word_bytes) {
      put_plain(" ");
      put_plain(word_start_);
      in_word_ = true;
    }
    in_word_ ? put_plain(run) : void(word_start_ += run);
    rest.remove_prefix(run.size());
    if (!rest.empty()) end_word();
  }
  return text.size() - rest.size();
}

void Decoder::end_word() {
  in_word_ = false;
  word_start_.clear();
}

void Decoder::take_byte(char byte) {
  line_begun_ = true;
  if (!character_.empty() && !continues_character(byte)) end_character();
  const auto value = static_cast<unsigned char>(byte);
  if (value < 0x20 || value == 0x7F) {
    take_control(byte);
  } else if (state_ == State::String) {
    return;
  } else if (value >= 0x80) {
    state_ = State::Text;
    character_ += byte;
    const int size = std::countl_one(static_cast<unsigned char>(character_.front()));
    if (size > 4 || std::cmp_equal(size, character_.size())) end_character();
  } else if (state_ == State::Text) {
    put({&byte, 1});
  } else if (state_ == State::Sequence) {
    take_sequence(byte);
  } else {
    take_escape(byte);
  }
}

void Decoder::take_control(char byte) {
  if (byte == '\n') {
    end_line();
  } else if (byte == escape) {
    state_ = State::Escape;
  } else if (byte == cancel || byte == substitute || (byte == '\a' && state_ == State::String)) {
    state_ = State::Text;
  } else if (state_ == State::String) {
    return;
  } else if (byte == '\r') {
    line_.go_to_start();
  } else if (byte == '\b') {
    line_.go_left(1);
  } else if (byte == '\t') {
    put("\t");
  } else if (is_odd_control(byte)) {
    ++odd_controls_;
  }
}

void Decoder::take_escape(char byte) {
  const bool first = state_ == State::Escape;
  state_ = byte < '0' ? State::Intermediate : State::Text;
  if (!first) return;
  switch (byte) {
    case '[':
      state_ = State::Sequence;
      parameter_ = 0;
      parameter_ended_ = false;
      break;
    case ']':
    case 'P':
    case 'X':
    case '^':
    case '_': state_ = State::String; break;
    case '7': line_.save_cursor(); break;
    case '8': line_.restore_cursor(); break;
    default: break;
  }
}

void Decoder::take_sequence(char byte) {
  if (byte >= '@') {
    state_ = State::Text;
    run_sequence(byte);
  } else if (byte < '0' || byte > '9') {
    parameter_ended_ = true;
  } else if (!parameter_ended_) {
    parameter_ = std::min(parameter_ * 10 + static_cast<std::size_t>(byte - '0'), max_line_bytes);
  }
}

// Only what acts within the line counts: a line that has ended stays as it is.
void Decoder::run_sequence(char command) {
  const std::size_t columns = std::max<std::size_t>(parameter_, 1);
  switch (command) {
    case 'C':
      prepare_edit();
      line_.go_right(std::min(columns, max_cursor_move));
      break;
    case 'D': line_.go_left(columns); break;
    case 'G':
      line_.go_to_start();
      line_.go_right(std::min(columns - 1, max_cursor_move));
      break;
    case 'J':
    case 'K':
      prepare_edit();
      if (parameter_ != 1) line_.erase_from_cursor();
      if (parameter_ != 0 && command == 'K') {
        line_.erase_to_cursor();
        long_start_.clear();
      }
      break;
    case 's': line_.save_cursor(); break;
    case 'u': line_.restore_cursor(); break;
    default: break;
  }
}

void Decoder::end_character() {
  if (!utf8::is_valid(character_)) {
    put("\uFFFD");
    ++invalid_characters_;
  } else if (character_ == "\u2028" || character_ == "\u2029") {
    put(" ");
  } else if (character_ != "\uFEFF" &&
             !is_control(utf8::unchecked::peek_next(character_.begin()))) {
    put(character_);
  }
  character_.clear();
}

void Decoder::put(std::string_view characters) {
  line_begun_ = true;
  if (code_page_ != nullptr) {
    if (line_.at_start()) undecoded_.clear();
    if (undecoded_.size() < max_line_bytes)
      undecoded_ += character_.empty() ? characters : character_;
  }
  prepare_edit();
  line_.put(characters);
}

void Decoder::prepare_edit() {
  if (line_.at_start() && (!long_start_.empty() || line_.size() >= max_line_bytes)) {
    // The start of a long line is no longer here to be overwritten, so a redraw replaces it all.
    line_.clear();
    long_start_.clear();
  } else if (line_.size() >= max_line_bytes) {
    const auto text = line_.text();
    flush();
    if (!text.empty()) sink_.take_piece(text, long_start_.empty());
    if (long_start_.empty())
      long_start_ = text.substr(0, character_start(text, abridged_end_bytes));
    line_.keep_last(piece_overlap_bytes);
  }
}

// Tools such as Node and cargo write UTF-8 whatever the code page, so that stays as it is.
bool Decoder::is_in_code_page() const {
  return code_page_ != nullptr && invalid_characters_ > 0 && long_start_.empty();
}

void Decoder::end_line() {
  if (is_in_code_page()) {
    batch_.append(open_line()).push_back('\n');
  } else if (long_start_.empty()) {
    batch_.append(line_.text()).push_back('\n');
  } else {
    sink_.take_long_line(line_.text(), open_line() + '\n');
  }
  line_.clear();
  long_start_.clear();
  line_begun_ = state_ == State::Binary;
  invalid_characters_ = odd_controls_ = 0;
  end_word();
  state_ = line_begun_ ? State::AfterBinary : State::Text;
}

void Decoder::flush() {
  if (!batch_.empty()) sink_.take_lines(batch_);
  batch_.clear();
}

}  // namespace palms::output
