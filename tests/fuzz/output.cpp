// Any bytes, whole or in chunks, give the same valid digest within its budget. The first bytes of
// an input choose the budget, the chunk size, and how often the rest is repeated.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/text.hpp"
#include "output/digest.hpp"
#include "output/masker.hpp"
#include "require.hpp"

namespace {

using namespace palms::output;

struct Findings {
  std::string after_failure;
  std::string after_success;
  std::string counts;
  std::string matches;
  std::uint64_t lines = 0;

  bool operator==(const Findings&) const = default;
};

Findings digest_of(std::string_view bytes, std::size_t chunk_size, Budget budget) {
  static const Pattern pattern = Pattern::compile("^abc|(?i)error.*xyz$").value();
  Findings findings;
  Masker masker({"password", "wordplay"});
  Digest digest(budget);
  digest.watch(pattern, [&](std::uint64_t number, std::string_view line) {
    findings.matches.append(std::to_string(number)).append(line);
    return true;
  });
  for (std::size_t at = 0; at < bytes.size(); at += chunk_size) {
    digest.feed(masker.feed(bytes.substr(at, chunk_size)));
  }
  digest.feed(masker.finish());
  digest.finish();
  findings.after_failure = digest.condense(true);
  findings.after_success = digest.condense(false);
  findings.counts = digest.counts(true) + digest.counts(false);
  findings.lines = digest.lines();
  return findings;
}

bool is_control(unsigned char byte) {
  return (byte < ' ' && byte != '\n' && byte != '\t') || byte == 0x7F;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 5) return 0;
  const Budget budget{std::size_t{data[0]} * data[0] / 8, data[1]};
  const std::string_view rest(reinterpret_cast<const char*>(data) + 4, size - 4);
  // Now and then enough to pass the bounds on a line and on the kept ending.
  const std::size_t length = data[3] == 0xA5 ? 400000 : rest.size();
  std::string bytes;
  while (bytes.size() < length) bytes += rest;

  const Findings whole = digest_of(bytes, bytes.size(), budget);
  require(digest_of(bytes, data[2] + 1U, budget) == whole, "chunks make no difference");
  for (const auto& text : {whole.after_failure, whole.after_success}) {
    require(text.size() <= budget.max_bytes, "the output is within its budget");
    require(palms::valid_utf8(text) == text, "the output is valid UTF-8");
    require(std::ranges::none_of(text, is_control), "the output has no control code");
  }
  return 0;
}
