#include "config_edit/json_reader.hpp"

#include <fmt/format.h>
#include <utf8/unchecked.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <iterator>
#include <stdexcept>
#include <utility>

#include "base/json.hpp"

namespace palms::config_edit {
namespace {

class JsonReader {
 public:
  JsonReader(std::string_view text, Syntax syntax, std::size_t at)
      : text_(text), syntax_(syntax), at_(at) {}

  Json document() {
    if (skip_blank() == text_.size()) return Json::object();
    auto root = value(0);
    if (skip_blank() < text_.size()) refuse("there is more text after the end of the JSON");
    return root;
  }

  JsonContainer container() {
    JsonContainer found{.open = at_};
    each_item([&] { skip_value(); },
              [&](JsonItem item) { found.items.push_back(std::move(item)); });
    found.close = at_ - 1;
    return found;
  }

  std::size_t skip_blank() {
    for (char next = peek();; next = peek()) {
      if (next == ' ' || next == '\n' || next == '\t' || next == '\r') {
        ++at_;
      } else if (next != '/' || !skip_comment()) {
        return at_;
      }
    }
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const {
    throw std::invalid_argument(fmt::format("{}: {}", place_in(text_, at_), cause));
  }

  [[noreturn]] void expected(std::string_view what) const {
    std::string_view found = at_ < text_.size() ? "" : ", but the file ends";
    if ((peek() & 0x80) != 0) found = ", not a character such as a curly quote or no-break space";
    refuse(fmt::format("expected {}{}", what, found));
  }

  char peek() const { return at_ < text_.size() ? text_[at_] : '\0'; }

  bool take(char letter) {
    if (peek() != letter) return false;
    ++at_;
    return true;
  }

  bool take(std::string_view word) {
    if (!text_.substr(at_).starts_with(word)) return false;
    at_ += word.size();
    return true;
  }

  bool skip_comment() {
    const auto opening = text_.substr(at_, 2);
    if (opening != "//" && opening != "/*") return false;
    if (syntax_ == Syntax::Json) refuse("this client allows no comments here");
    if (opening == "//") {
      at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
      return true;
    }
    const auto end = text_.find("*/", at_ + 2);
    if (end == std::string_view::npos) refuse("this comment is never closed");
    at_ = end + 2;
    return true;
  }

  template <typename ReadValue, typename OnItem>
  void each_item(const ReadValue& read_value, const OnItem& on_item) {
    const bool keyed = text_[at_++] == '{';
    const char close = keyed ? '}' : ']';
    skip_blank();
    for (std::size_t index = 0; !take(close); ++index) {
      JsonItem item{.begin = at_};
      item.key = keyed ? member_key() : std::to_string(index);
      item.value_begin = skip_blank();
      read_value();
      item.value_end = at_;
      skip_blank();
      if (peek() == ',') item.comma = at_++;
      if (!item.comma && peek() != close) expected(fmt::format("a comma or {}", close));
      skip_blank();
      if (item.comma && peek() == close && syntax_ != Syntax::LooseJson) {
        at_ = *item.comma;
        refuse("this client allows no comma after the last item");
      }
      on_item(std::move(item));
    }
  }

  std::string member_key() {
    if (peek() != '"') expected("a name in double quotes");
    auto key = string();
    skip_blank();
    if (!take(':')) expected("a colon");
    return key;
  }

  void skip_value() {
    if (peek() != '{' && peek() != '[') return (void)scalar();
    for (std::size_t depth = 0;; skip_blank()) {
      const char next = text_[at_++];
      if (next == '{' || next == '[') ++depth;
      if ((next == '}' || next == ']') && --depth == 0) return;
      while (next == '"' && !take('"')) at_ += peek() == '\\' ? 2 : 1;
    }
  }

  Json value(std::size_t depth) {
    const char first = peek();
    if (first != '{' && first != '[') return scalar();
    if (depth == max_config_depth) refuse(fmt::format("it is nested over {} deep", depth));
    std::vector<std::string> keys;
    Json::array_t values;
    each_item([&] { values.push_back(value(depth + 1)); },
              [&](JsonItem item) { keys.push_back(std::move(item.key)); });
    if (first == '[') return Json(std::move(values));
    // Appended directly, since an insertion by key searches all members first.
    Json::object_t members;
    members.reserve(keys.size());
    for (std::size_t i = 0; i < keys.size(); ++i) {
      members.emplace_back(std::move(keys[i]), std::move(values[i]));
    }
    return Json(std::move(members));
  }

  Json scalar() {
    if (peek() == '"') return string();
    if (peek() == '-' || at_digit()) return number();
    if (take("true")) return true;
    if (take("false")) return false;
    if (take("null")) return nullptr;
    expected("a value");
  }

  bool at_digit() const { return peek() >= '0' && peek() <= '9'; }

  void digits() {
    if (!at_digit()) expected("a digit");
    while (at_digit()) ++at_;
  }

  Json number() {
    const auto begin = at_;
    take('-');
    if (!take('0')) digits();
    if (take('.')) digits();
    if (take('e') || take('E')) {
      if (!take('+')) take('-');
      digits();
    }
    const std::string word(text_.substr(begin, at_ - begin));
    std::int64_t whole = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), whole);
    if (error == std::errc() && end == word.data() + word.size()) return whole;
    return std::strtod(word.c_str(), nullptr);
  }

  std::string string() {
    std::string decoded;
    for (++at_;;) {
      const auto begin = at_;
      while (static_cast<unsigned char>(peek()) >= ' ' && peek() != '"' && peek() != '\\') ++at_;
      decoded.append(text_.substr(begin, at_ - begin));
      if (take('"')) return decoded;
      if (!take('\\')) expected("a closing quote");
      append_escape(decoded);
    }
  }

  void append_escape(std::string& decoded) {
    constexpr std::string_view names = "\"\\/bfnrt";
    constexpr std::string_view meanings = "\"\\/\b\f\n\r\t";
    if (const auto index = names.find(peek()); index != std::string_view::npos) {
      ++at_;
      return decoded.push_back(meanings[index]);
    }
    if (!take('u')) refuse("unknown escape; a backslash itself is written \\\\");
    auto code = code_unit();
    if (const auto after = at_; code >> 10 == 0xD800 >> 10 && take("\\u")) {
      const auto low = code_unit();
      const bool pairs = low >> 10 == 0xDC00 >> 10;
      if (pairs) code = 0x10000 + ((code & 0x3FF) << 10) + (low & 0x3FF);
      if (!pairs) at_ = after;
    }
    utf8::unchecked::append(code, std::back_inserter(decoded));
  }

  std::uint32_t code_unit() {
    const auto word = text_.substr(at_, 4);
    std::uint32_t code = 0;
    if (std::from_chars(word.data(), word.data() + word.size(), code, 16).ptr - word.data() != 4) {
      expected("four hexadecimal digits");
    }
    at_ += 4;
    return code;
  }

  std::string_view text_;
  Syntax syntax_;
  std::size_t at_;
};

}  // namespace

Result<Json> read_json(std::string_view text, Syntax syntax) {
  try {
    return JsonReader(text, syntax, text_start(text)).document();
  } catch (const std::invalid_argument& error) {
    return fail(Errc::BadInput, error.what());
  }
}

std::size_t json_root(std::string_view text) {
  return JsonReader(text, Syntax::LooseJson, text_start(text)).skip_blank();
}

JsonContainer json_container(std::string_view text, std::size_t open) {
  return JsonReader(text, Syntax::LooseJson, open).container();
}

std::string as_strict_json(std::string text) {
  std::size_t comma = std::string::npos;  // the latest one, while only blanks have followed it
  char before = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool to_line_end = text.compare(at, 2, "//") == 0;
    if (to_line_end || text.compare(at, 2, "/*") == 0) {
      const auto close = text.find(to_line_end ? "\n" : "*/", at + 2);
      if (close == std::string::npos && !to_line_end) break;
      const auto end = to_line_end ? std::min(close, text.size()) : close + 2;
      std::replace_if(&text[at], &text[end], [](char letter) { return letter != '\n'; }, ' ');
      at = end - 1;
      continue;
    }
    const char letter = text[at];
    if (std::string_view(" \t\r\n").find(letter) != std::string_view::npos) continue;
    if ((letter == ']' || letter == '}') && comma != std::string::npos) text[comma] = ' ';
    comma = letter == ',' && before != '[' && before != '{' ? at : std::string::npos;
    before = letter;
    if (letter != '"') continue;
    for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
  }
  return text;
}

}  // namespace palms::config_edit
