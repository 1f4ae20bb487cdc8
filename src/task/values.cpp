#include "task/values.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/json.hpp"
#include "base/text.hpp"

namespace palms::task {
namespace {

// The JSON inside a string, or else the value itself.
Json unquoted(const Json& value) {
  if (!value.is_string()) return value;
  return parse_json(value.get_ref<const std::string&>()).value_or(value);
}

tl::unexpected<Error> wrong_type(std::string_view wanted, const Json& value) {
  return fail(Errc::BadInput,
              fmt::format("must be {}, not {}", wanted, clip(dump_json(value), 60)));
}

}  // namespace

Result<std::string> read_text(const Json& value) {
  if (value.is_number()) return dump_json(value);
  if (!value.is_string()) return wrong_type("text", value);
  const auto& text = value.get_ref<const std::string&>();
  if (text.find('\0') != std::string::npos) {
    return fail(Errc::BadInput, "holds a NUL character; remove it");
  }
  return text;
}

Result<bool> read_flag(const Json& value) {
  if (value.is_boolean()) return value.get<bool>();
  const auto word = value.is_string() ? lower_ascii(trim(value.get<std::string>())) : "";
  if (word != "true" && word != "false") return wrong_type("true or false", value);
  return word == "true";
}

Result<std::int64_t> read_number(const Json& value, std::int64_t min, std::int64_t max) {
  const auto number = unquoted(value);
  if (!number.is_number()) return wrong_type("a whole number", value);
  const auto real = number.get<double>();
  if (real < 0 && min >= 0) {
    return fail(Errc::BadInput, fmt::format("must not be negative, but is {}", dump_json(number)));
  }
  if (real != std::floor(real)) return wrong_type("a whole number", value);
  if (real < static_cast<double>(min)) return wrong_type(fmt::format("at least {}", min), value);
  if (real > static_cast<double>(max)) return wrong_type(fmt::format("at most {}", max), value);
  return static_cast<std::int64_t>(real);
}

Result<Millis> read_duration(const Json& value, std::int64_t min_ms, std::int64_t max_ms) {
  auto number = unquoted(value);
  if (number.is_string()) {
    const auto text = number.get<std::string>();
    const bool negative = text.starts_with('-');
    const auto parsed = parse_duration(std::string_view(text).substr(negative ? 1 : 0), "ms");
    if (!parsed) return wrong_type("milliseconds, or a time such as \"10m\"", value);
    number = negative ? -parsed->count() : parsed->count();
  }
  return read_number(number, min_ms, max_ms).map([](std::int64_t ms) { return Millis(ms); });
}

Result<std::int64_t> read_size(const Json& value, std::int64_t min, std::int64_t max) {
  auto number = unquoted(value);
  if (number.is_string()) {
    const auto text = lower_ascii(trim(number.get<std::string>()));
    const auto digits = std::min(text.find_first_not_of("0123456789."), text.size());
    const auto unit = trim(std::string_view(text).substr(digits));
    const auto power =
        unit.empty() ? std::string_view::npos : std::string_view("kmgt").find(unit.front());
    number = unquoted(text.substr(0, digits));
    if (!number.is_number() || power == std::string_view::npos ||
        (unit.size() > 1 && unit.substr(1) != "b" && unit.substr(1) != "ib"))
      return wrong_type("bytes, or a size such as \"2G\"", value);
    number = std::floor(std::ldexp(number.get<double>(), 10 * static_cast<int>(power + 1)));
  }
  return read_number(number, min, max);
}

Result<Json> read_object(const Json& value) {
  auto object = unquoted(value);
  if (!object.is_object()) return wrong_type("an object", value);
  return object;
}

Json read_list(const Json& value) {
  auto list = unquoted(value);
  return list.is_array() ? list : Json::array({value});
}

Result<std::vector<std::string>> read_texts(const Json& value) {
  std::vector<std::string> texts;
  for (const auto& item : read_list(value)) {
    auto text = read_text(item);
    if (!text)
      return fail(Errc::BadInput, fmt::format("has an item that {}", text.error().message));
    texts.push_back(std::move(*text));
  }
  return texts;
}

}  // namespace palms::task
