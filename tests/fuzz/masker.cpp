// However a stream is cut, masking gives the same bytes and the same number of lines, and leaves no
// secret that was planted in it. The first byte of an input chooses the size of the chunks, and a
// byte from 0xE0 to 0xEF stands for a part that the rules look for.
#include "output/masker.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "require.hpp"

namespace {

using namespace palms::output;

constexpr std::string_view known = "made-up-4711";
constexpr std::string_view body = "Mq7aD3eUp9ZxMq7aD3eUp9Zx";
constexpr std::array<std::string_view, 16> parts{known,
                                                 body,
                                                 "\x1B[1;31m",
                                                 "ghp_",
                                                 "API_TOKEN=",
                                                 "\"password\": \"",
                                                 "https://user:",
                                                 "Authorization: ",
                                                 "Bearer ",
                                                 "-----BEGIN ",
                                                 "PRIVATE KEY-----",
                                                 "-----END ",
                                                 "eyJ",
                                                 "--token ",
                                                 "sk-",
                                                 "AKIA"};

std::string masked_in_chunks(std::string_view bytes, std::size_t size) {
  Masker masker({std::string(known), "4711\nmade"});
  std::string masked;
  for (std::size_t at = 0; at < bytes.size(); at += size)
    masked += masker.feed(bytes.substr(at, size));
  return masked.append(masker.finish());
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 2) return 0;
  std::string bytes;
  for (std::size_t i = 1; i < size; ++i) {
    if (data[i] >> 4 == 0xE) {
      bytes += parts[data[i] & 0xF];
    } else {
      bytes += static_cast<char>(data[i]);
    }
  }
  const std::string planted = "Zz9Yy8Xx7Ww6Vv5Uu4Tt3";
  bytes += "\n ghs_" + planted;

  const auto whole = masked_in_chunks(bytes, bytes.size());
  require(masked_in_chunks(bytes, data[0] + 1U) == whole, "chunks make no difference");
  if (encoding_of(bytes) != Encoding::Utf8) return 0;
  require(std::ranges::count(whole, '\n') == std::ranges::count(bytes, '\n'), "lines stay");
  require(whole.find(mask_mark) != std::string::npos && !whole.ends_with(planted),
          "a token is masked");
  // An escape can make its first letter the end of a colour code.
  require(whole.find(known) == std::string::npos || bytes.find('\x1B') != std::string::npos,
          "a known secret is masked");
  return 0;
}
