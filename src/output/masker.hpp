// Hides secret values in a stream, also where a value is split across chunks.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace palms::output {

// The values of 8 bytes or more whose names contain TOKEN, SECRET or PASSWORD or end in _KEY.
// Each line of such a value counts too, since a terminal or a shell changes what is between them.
std::vector<std::string> secrets_in(const std::map<std::string, std::string>& environment);

// `text` with each line of every secret replaced by "[masked]".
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
  bool learn_encoding(std::string_view start);
  void keep_lines(std::string_view hidden);
  std::size_t undecided_ending(std::string_view text) const;
  std::string_view release(std::string_view text, std::size_t end);

  std::vector<std::string> secrets_;  // in the stream's encoding, once that is known
  std::string replacement_;           // empty until then
  std::string newline_;
  std::string held_;
  std::size_t hidden_ = 0;  // how much of `held_` the last replacement already stands for
  std::string joined_;
  std::string masked_;
};

}  // namespace palms::output
