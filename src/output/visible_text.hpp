// Output as a search for secrets needs it: without colour codes, and with one byte for each unit of
// UTF-16. Unlike the decoder's lines, it knows where each byte came from.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "output/encoding.hpp"

namespace palms::output {

class VisibleText {
 public:
  // `raw` must outlive the use of text(). Unless it has `ended`, half a code at its end is left
  // out.
  void assign(std::string_view raw, Encoding encoding, bool ended);

  std::string_view text() const { return text_; }
  // Where the byte at `position` starts in `raw`, after any codes. `position` may be the size.
  std::size_t raw_start(std::size_t position) const;
  // Where the byte before `position` ends, before any codes.
  std::size_t raw_end(std::size_t position) const { return raw_start(position - 1) + unit_bytes_; }

 private:
  struct Code {
    std::size_t position = 0;  // of the visible byte after it
    std::size_t hidden = 0;    // the units of this code and all before it
  };

  std::string_view text_;
  std::size_t unit_bytes_ = 1;
  std::vector<Code> codes_;
  std::string narrowed_;
  std::string stripped_;
};

}  // namespace palms::output
