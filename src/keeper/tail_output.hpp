// With a closing `| tail`, the log gets what goes into the tail. This keeps the tail's own lines
// from standing there a second time, and remembers what the script itself printed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "output/condenser.hpp"

namespace palms::keeper {

// `line` is the number of the log's next line.
class TailOutput {
 public:
  void on_copied(std::string_view bytes, std::uint64_t line);
  // The tail is about to print.
  void on_copy_end();

  // Takes the script's own output, and returns the part that is not in the log yet.
  std::string_view without_repeats(std::string_view bytes, std::uint64_t line);
  // What that has held back.
  std::string finish(std::uint64_t line);

  // The closing lines of the script's own output, with their numbers in the log. Nothing where the
  // log serves as well: it has no copy, or the script printed much.
  std::optional<std::string> own_output(const output::Budget& budget,
                                        const std::vector<std::string>& secrets) const;

 private:
  struct Piece {
    std::uint64_t line = 0;  // of its first byte
    std::string bytes;
  };

  void remember(std::string_view bytes, std::uint64_t line);

  std::deque<Piece> copied_;  // the end of the copy that is under way
  std::size_t copied_bytes_ = 0;
  bool has_copy_ = false;
  std::deque<Piece> expected_;  // the lines that the tail may still repeat
  std::string held_;            // the start of one of them
  std::string passed_;
  std::string own_;
  std::vector<std::uint64_t> own_lines_;
  bool own_is_whole_ = true;
};

}  // namespace palms::keeper
