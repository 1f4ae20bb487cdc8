// Any file is either refused with a reason, or gives a contract that survives being stored.
#include "task/contract.hpp"

#include <cstddef>
#include <cstdint>

#include "base/json.hpp"
#include "require.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace palms::task;
  const auto contract =
      parse_contract_file({reinterpret_cast<const char*>(data), size}).and_then(parse_contract);
  if (!contract) {
    require(!contract.error().message.empty(), "a refusal has a reason");
    return 0;
  }
  const palms::Json stored = to_json(*contract);
  require(to_json(stored_contract(stored)) == stored, "a stored contract reads back the same");
  const auto again = parse_contract(stored);
  require(again && to_json(*again) == stored, "a stored contract is a request for the same run");
  return 0;
}
