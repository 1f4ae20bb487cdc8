// Reads JSON values as models and people send them. A slip with one clear meaning is accepted: a
// number or boolean in quotes, an object or array as a JSON string, a single value for a list.
// An error says what is wrong with the value; the caller adds the field's name.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/json_fwd.hpp"
#include "base/result.hpp"
#include "base/time.hpp"

namespace palms::task {

Result<std::string> read_text(const Json& value);
Result<bool> read_flag(const Json& value);
Result<std::int64_t> read_number(const Json& value, std::int64_t min, std::int64_t max);
// Milliseconds, or text with a unit.
Result<Millis> read_duration(const Json& value, std::int64_t min_ms, std::int64_t max_ms);
// Bytes, or text such as "512M" or "1.5 GiB", in powers of 1,024.
Result<std::int64_t> read_size(const Json& value, std::int64_t min, std::int64_t max);
Result<Json> read_object(const Json& value);
Json read_list(const Json& value);
Result<std::vector<std::string>> read_texts(const Json& value);

}  // namespace palms::task
