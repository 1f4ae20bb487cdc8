#include "base/json.hpp"

#include <fmt/format.h>

namespace palms {
namespace {

// Looks at the brackets alone, so that an input past a limit costs one quick pass.
Result<> check_shape(std::string_view text) {
  std::vector<std::size_t> members;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (letter == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (letter == '\\') ++i;
    } else if (letter == '{' || letter == '[') {
      members.push_back(0);
      if (members.size() > max_json_depth) {
        return fail(Errc::BadInput, fmt::format("the JSON is nested over {} deep", max_json_depth));
      }
    } else if (!members.empty() && (letter == '}' || letter == ']')) {
      members.pop_back();
    } else if (!members.empty() && letter == ':' && ++members.back() > max_json_members) {
      return fail(Errc::BadInput, fmt::format("an object has over {} members", max_json_members));
    }
  }
  return {};
}

// Drops the library's "[json.exception…]" tag and its echo of the input, which may hold a secret.
std::string_view cause_of(std::string_view message) {
  message.remove_prefix(message.find("] ") + 2);
  return message.substr(0, message.find("; last read:")).substr(0, 200);
}

}  // namespace

Result<Json> parse_json(std::string_view text, std::size_t max_bytes) {
  if (text.size() > max_bytes) {
    return fail(Errc::BadInput,
                fmt::format("the JSON is over the limit of {} MiB", max_bytes >> 20));
  }
  PALMS_TRY(check_shape(text));
  if (text.find('\0') != std::string_view::npos) {
    return fail(Errc::BadInput, "not valid JSON: it holds a NUL byte");
  }
  try {
    return Json::parse(text.data(), text.data() + text.size());
  } catch (const Json::exception& error) {
    const auto cause = cause_of(error.what());
    // JSON's grammar allows both, though neither is a value.
    const bool is_grammatical =
        cause.starts_with("number overflow") || cause.find("surrogate") != std::string_view::npos;
    return fail(
        Errc::BadInput,
        fmt::format("{}: {}", is_grammatical ? "a value cannot be read" : "not valid JSON", cause));
  }
}

std::string dump_json(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string pack(const Json& value) {
  std::string bytes;
  Json::to_msgpack(value, bytes);
  return bytes;
}

Result<Json> unpack(std::string_view bytes) {
  try {
    return Json::from_msgpack(bytes.data(), bytes.data() + bytes.size());
  } catch (const Json::exception& error) {
    return fail(Errc::Damaged, error.what());
  }
}

const Json& member(const Json& object, std::string_view key) {
  static const Json absent;
  if (!object.is_object()) return absent;
  for (const auto& [name, value] : object.get_ref<const Json::object_t&>()) {
    if (name == key) return value;
  }
  return absent;
}

std::string text_of(const Json& object, std::string_view key) {
  const auto& value = member(object, key);
  return value.is_string() ? value.get<std::string>() : std::string();
}

std::int64_t number_of(const Json& object, std::string_view key, std::int64_t otherwise) {
  const auto& value = member(object, key);
  return value.is_number_integer() ? value.get<std::int64_t>() : otherwise;
}

bool flag_of(const Json& object, std::string_view key) {
  const auto& value = member(object, key);
  return value.is_boolean() && value.get<bool>();
}

std::vector<std::string> texts_of(const Json& object, std::string_view key) {
  std::vector<std::string> texts;
  for (const auto& item : member(object, key)) {
    if (item.is_string()) texts.push_back(item.get<std::string>());
  }
  return texts;
}

}  // namespace palms
