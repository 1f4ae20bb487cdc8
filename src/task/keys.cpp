#include "task/keys.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/text.hpp"

namespace palms::task {

Result<std::string> key_bytes(std::string_view name) {
  static constexpr std::pair<std::string_view, std::string_view> named[] = {
      {"enter", "\r"},    {"tab", "\t"},         {"space", " "},        {"escape", "\x1B"},
      {"esc", "\x1B"},    {"backspace", "\x7F"}, {"delete", "\x1B[3~"}, {"up", "\x1B[A"},
      {"down", "\x1B[B"}, {"right", "\x1B[C"},   {"left", "\x1B[D"},    {"home", "\x1B[H"},
      {"end", "\x1B[F"}};
  const auto key = lower_ascii(name);
  std::string known;
  for (const auto& [word, bytes] : named) {
    if (key == word) return std::string(bytes);
    known.append(word).append(", ");
  }
  for (const std::string_view control : {"ctrl-", "ctrl+", "c-", "^"}) {
    if (key.size() != control.size() + 1 || !key.starts_with(control)) continue;
    const char letter = key.back();
    if ((letter >= 'a' && letter <= 'z') || (letter >= '[' && letter <= '_'))
      return std::string(1, static_cast<char>(letter & 0x1F));
  }
  return fail(Errc::BadInput,
              fmt::format(R"(unknown key "{}"; the keys are {}and ctrl-a to ctrl-z)",
                          one_line(name, 40), known));
}

}  // namespace palms::task
