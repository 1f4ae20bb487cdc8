// Hides secret values in a stream, also where a value is split across chunks.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace palms::output {

// The values of 8 bytes or more whose names contain TOKEN, SECRET or PASSWORD or end in _KEY.
std::vector<std::string> secrets_in(const std::map<std::string, std::string>& environment);

// `text` with every secret replaced by "[masked]".
std::string mask(std::string_view text, const std::vector<std::string>& secrets);

class Masker {
 public:
  explicit Masker(std::vector<std::string> secrets);

  // The bytes that are now safe to pass on, valid until the next call. Only an ending that may be
  // the start of a secret is held back.
  std::string_view feed(std::string_view chunk);
  // What was held back.
  std::string_view finish();
};

}  // namespace palms::output
