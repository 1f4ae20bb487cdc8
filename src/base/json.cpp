#include "base/json.hpp"

#include <fmt/format.h>
#include <utf8.h>

#include <set>
#include <utility>

#include "base/text.hpp"

namespace palms {
namespace {

// Looks only at brackets and keys, so that an input past a limit costs one quick pass.
Result<> check_shape(std::string_view text, RepeatedKeys repeated) {
  struct Level {
    std::size_t members = 0;
    std::set<std::string_view> keys;
  };
  std::vector<Level> levels;
  std::size_t opened = 0;
  std::string_view last_string;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (letter == '"') {
      in_string = !in_string;
      if (in_string) opened = i + 1;
      if (!in_string) last_string = text.substr(opened, i - opened);
    } else if (in_string) {
      if (letter == '\\') ++i;
    } else if (letter == '{' || letter == '[') {
      levels.emplace_back();
      if (levels.size() > max_json_depth) {
        return fail(Errc::BadInput, fmt::format("the JSON is nested over {} deep", max_json_depth));
      }
    } else if (!levels.empty() && (letter == '}' || letter == ']')) {
      levels.pop_back();
    } else if (!levels.empty() && letter == ':') {
      if (++levels.back().members > max_json_members)
        return fail(Errc::BadInput, fmt::format("an object has over {} members", max_json_members));
      // A colon that follows no key is left for the parser to refuse.
      const auto key = std::exchange(last_string, {});
      if (repeated == RepeatedKeys::Refuse && !key.empty() &&
          !levels.back().keys.insert(key).second) {
        return fail(Errc::BadInput, fmt::format("\"{}\" is given twice in one object; keep one",
                                                one_line(key, 80)));
      }
    }
  }
  return {};
}

// Drops the library's "[json.exception…]" tag and its echo of the input, which may hold a secret.
std::string_view cause_of(std::string_view message) {
  message.remove_prefix(message.find("] ") + 2);
  return message.substr(0, message.find("; last read:")).substr(0, 200);
}

// The usual slips of those who write JSON by hand. `read` ends with the byte that was refused.
std::string_view advice_for(std::string_view read, std::string_view message) {
  if (read.empty()) return {};
  if (message.find("after backslash") != std::string_view::npos)
    return R"(; write a backslash as \\)";
  if (message.find("invalid string") != std::string_view::npos) return {};
  const char last = read.back();
  if (last == '/' || last == '#') return "; JSON has no comments";
  if (last == '`') return "; remove the code fence";
  if (last == '\'' || static_cast<unsigned char>(last) >= 0x80)
    return "; JSON takes only straight double quotes and plain spaces";
  const bool after_comma = trim(read.substr(0, read.size() - 1)).ends_with(',');
  return after_comma && (last == '}' || last == ']') ? "; remove the comma before it" : "";
}

// JSON's grammar allows half a surrogate pair and a number of any size, though neither is a value.
tl::unexpected<Error> unreadable_value(std::string_view cause) {
  return fail(Errc::BadInput, fmt::format("a value cannot be read: {}", cause));
}

}  // namespace

Result<Json> parse_json(std::string_view text, std::size_t max_bytes, RepeatedKeys repeated) {
  if (text.size() > max_bytes) {
    return fail(Errc::BadInput,
                fmt::format("the JSON is over the limit of {} MiB", max_bytes >> 20));
  }
  PALMS_TRY(check_shape(text, repeated));
  if (text.find('\0') != std::string_view::npos) {
    return fail(Errc::BadInput, "not valid JSON: it holds a NUL byte");
  }
  try {
    return Json::parse(text.data(), text.data() + text.size());
  } catch (const Json::out_of_range& error) {
    return unreadable_value(cause_of(error.what()));
  } catch (const Json::parse_error& error) {
    const auto cause = cause_of(error.what());
    if (cause.find("surrogate") != std::string_view::npos) return unreadable_value(cause);
    const auto advice =
        error.byte <= text.size() ? advice_for(text.substr(0, error.byte), cause) : "";
    return fail(Errc::BadInput, fmt::format("not valid JSON: {}{}", cause, advice));
  }
}

std::string dump_json(const Json& value, int indent) {
  auto text = value.dump(indent, ' ', false, Json::error_handler_t::replace);
  if (text.find_first_of("\x7F\xC2\xE2") == std::string::npos) return text;
  // JSON allows these in a string, but a reader may split lines at them or show them.
  std::string escaped;
  for (auto next = text.begin(); next != text.end();) {
    const auto start = next;
    if (const char32_t point = utf8::unchecked::next(next); point > ' ' && is_control(point)) {
      escaped += fmt::format("\\u{:04x}", static_cast<std::uint32_t>(point));
    } else {
      escaped.append(start, next);
    }
  }
  return escaped;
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
