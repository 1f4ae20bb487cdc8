// Bounded JSON parsing, and readers that never throw. The parser and the serialiser are
// instantiated once, behind these functions: do not call Json::parse or Json::dump elsewhere.
#pragma once

#include <cstddef>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_fwd.hpp"
#include "base/result.hpp"

namespace palms {

constexpr std::size_t max_request_bytes = std::size_t{8} << 20;
constexpr std::size_t max_json_depth = 64;
// Members keep their order, which makes a look-up linear in their number.
constexpr std::size_t max_json_members = 10000;

enum class RepeatedKeys { LastCounts, Refuse };

// Refuses text over `max_bytes`, nesting over max_json_depth and objects over max_json_members.
Result<Json> parse_json(std::string_view text, std::size_t max_bytes = max_request_bytes,
                        RepeatedKeys repeated = RepeatedKeys::LastCounts);

// One line, or indented by `indent`. Invalid UTF-8 becomes U+FFFD.
std::string dump_json(const Json& value, int indent = -1);

// MessagePack, which carries any bytes in a string. For messages between PALMS's own processes.
std::string pack(const Json& value);
Result<Json> unpack(std::string_view bytes);

// Each gives an empty value when `object` has no such member of that type.
const Json& member(const Json& object, std::string_view key);
std::string text_of(const Json& object, std::string_view key);
std::int64_t number_of(const Json& object, std::string_view key, std::int64_t otherwise = 0);
bool flag_of(const Json& object, std::string_view key);
std::vector<std::string> texts_of(const Json& object, std::string_view key);

}  // namespace palms
