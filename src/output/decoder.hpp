// Turns output into the lines that a terminal would leave standing: valid UTF-8 with no control
// code but the tab. The lines do not depend on how the bytes were cut into chunks, memory is
// bounded, and every newline ends a line, so that line numbers agree with the stored log.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "os/code_page.hpp"
#include "output/encoding.hpp"
#include "output/screen_line.hpp"

namespace palms::output {

// A longer line arrives in pieces, each of which repeats the end of the one before.
constexpr std::size_t max_line_bytes = std::size_t{64} << 10;
constexpr std::size_t piece_overlap_bytes = std::size_t{4} << 10;

class LineSink {
 public:
  virtual ~LineSink() = default;
  // One or more whole lines, each with its newline.
  virtual void take_lines(std::string_view lines) = 0;
  // A piece of a long line that goes on. A redraw may start that line anew.
  virtual void take_piece(std::string_view piece, bool starts_line) = 0;
  // The end of a long line. `abridged` is its start and its end, with a newline.
  virtual void take_long_line(std::string_view last_piece, std::string_view abridged) = 0;
};

class Decoder {
 public:
  explicit Decoder(LineSink& sink, Transcoder transcoder = {},
                   os::CodePage code_page = os::console_code_page());

  // The sink has every line that these bytes complete when this returns.
  void feed(std::string_view bytes);
  // Completes a last line that has no newline.
  void finish();

  // The text after the last newline, abridged when it is long.
  std::string open_line() const;

 private:
  enum class State { Text, Escape, Intermediate, Sequence, String, Binary, AfterBinary };

  void decode(std::string_view text);
  std::size_t pass_plain_lines(std::string_view text);
  std::size_t pass_simple_lines(std::string_view text);
  std::size_t take_text(std::string_view text);
  void put_plain(std::string_view text);
  std::size_t hold_line_start(std::string_view text);
  std::size_t take_binary(std::string_view text);
  void end_word();
  void take_byte(char byte);
  void take_control(char byte);
  void take_escape(char byte);
  void take_sequence(char byte);
  void run_sequence(char command);
  void end_character();
  void put(std::string_view characters);
  void prepare_edit();
  bool is_in_code_page() const;
  void end_line();
  void flush();

  LineSink& sink_;
  Transcoder transcoder_;
  os::CodePage code_page_;
  std::string undecoded_;  // the open line's bytes, where there is a code page
  std::size_t invalid_characters_ = 0;
  std::size_t odd_controls_ = 0;
  std::string held_;        // the start of the line after a binary one
  bool in_word_ = false;    // of a binary line
  std::string word_start_;  // too short, so far, to be a word
  State state_ = State::Text;
  std::size_t parameter_ = 0;  // the first one of a control sequence
  bool parameter_ended_ = false;
  bool line_begun_ = false;
  std::string character_;  // the bytes so far of one that is not ASCII
  ScreenLine line_;
  std::string long_start_;  // how the open line began, once it has outgrown `line_`
  std::string batch_;       // decoded lines that the sink has yet to get
};

}  // namespace palms::output
