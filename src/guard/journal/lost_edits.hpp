// What a write did to the edits before it, as far as the texts tell. Pure.
#pragma once

#include <cstddef>
#include <string_view>

namespace palms::guard {

// The edits are the changes from a base version to the edited one. Each count is of hunks.
struct Comparison {
  std::size_t missing = 0;   // the write has the text from before the edit there
  std::size_t replaced = 0;  // it has other words than either version
  std::size_t kept = 0;
  bool keeps_words = false;  // one of the kept hunks changed more than layout and punctuation

  enum class Change { None, Layout, Words };
  Change own = Change::None;  // what the write changed besides

  bool loses_an_edit() const { return missing + replaced > 0; }
  // Of several bases, the writer most likely read the one with the highest.
  std::ptrdiff_t fit() const;
};

// A missing file is an empty text. A formatter that has read the edits keeps them.
Comparison compare_with_edits(std::string_view base, std::string_view edited,
                              std::string_view written);

}  // namespace palms::guard
