// Hides secrets in a stream: the values that it is given, and those that their shape gives away.
// Neither a colour code inside a secret nor the way the stream is cut makes a difference, and every
// other byte passes as it is.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "output/encoding.hpp"
#include "output/secret_shapes.hpp"
#include "output/visible_text.hpp"

namespace palms::output {

constexpr std::string_view mask_mark = "[masked]";

// `text` with each line of every secret replaced by the mark.
std::string mask(std::string_view text, const std::vector<std::string>& secrets);

class Masker {
 public:
  explicit Masker(std::vector<std::string> secrets);

  // The bytes that are now safe to pass on, valid until the next call. Only an ending that may be
  // the start of a secret is held back.
  std::string_view feed(std::string_view chunk);
  // What was held back.
  std::string_view finish();

 private:
  bool learn_encoding();
  void forget_passed_bytes();
  std::size_t find_known(std::vector<Span>& spans, bool ended) const;
  void replace(Span span);
  std::string_view release(bool ended);

  std::vector<std::string> secrets_;  // as VisibleText shows them, once the encoding is known
  std::optional<Encoding> encoding_;
  std::string raw_;  // some context that has been passed on, and then what has not
  VisibleText visible_;
  std::size_t passed_ = 0;  // how much of `raw_` has been passed on or replaced
  // Positions in the visible text.
  std::size_t decided_ = 0;  // every secret that starts before it has been replaced
  std::size_t covered_ = 0;  // the end of the last of those
  std::size_t resume_ = 0;   // for find_shapes()
  std::string masked_;
};

}  // namespace palms::output
