// Generators of awkward output, and ways to cut it.
#pragma once

#include <rapidcheck.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace palms::output::testing {

// Any bytes, rich in terminal codes, broken characters, errors and lines past every bound.
inline rc::Gen<std::string> any_output() {
  static const std::vector<std::string> parts{"\n",
                                              "\n",
                                              "\n",
                                              "\r\n",
                                              "\r",
                                              "\b",
                                              "\t",
                                              "\x1B",
                                              "\x1B[",
                                              "\x1B[31m",
                                              "\x1B[K",
                                              "\x1B[2K",
                                              "\x1B[1K",
                                              "\x1B[9G",
                                              "\x1B[3D",
                                              "\x1B[40C",
                                              "\x1B]0;title",
                                              "\a",
                                              "\x1B\\",
                                              "\x1B(B",
                                              "\x1B"
                                              "7",
                                              "\x1B"
                                              "8",
                                              "é",
                                              "😀",
                                              "\xF0\x9F",
                                              "\xED\xA0\x80",
                                              "\xFF\xFE",
                                              "\xFE\xFF",
                                              "\xC2\x9B",
                                              "word ",
                                              "  ",
                                              "a.c:1:2: error: boom",
                                              "warning: odd",
                                              "FAILED ",
                                              "-Werror",
                                              "1 failed, 2 passed in 0.1s"};
  const auto part = rc::gen::elementOf(parts);
  const auto repeated = rc::gen::apply(
      [](const std::string& text, std::size_t bytes) {
        std::string all;
        while (all.size() < bytes) all += text;
        return all;
      },
      rc::gen::element<std::string>("x", "é", "some plain line\n"),
      rc::gen::element<std::size_t>(3000, 70000, 150000));
  const auto any = rc::gen::weightedOneOf<std::string>(
      {{60, part}, {8, rc::gen::arbitrary<std::string>()}, {2, repeated}});
  return rc::gen::map(rc::gen::container<std::vector<std::string>>(any), [](const auto& all) {
    std::string text;
    for (const auto& one : all) text += one;
    return text;
  });
}

// Sizes of chunks, to be used in turn. The last keeps a long text from taking very many.
inline rc::Gen<std::vector<std::size_t>> any_cuts() {
  const auto size = rc::gen::element<std::size_t>(0, 1, 1, 2, 3, 7, 64, 5000);
  return rc::gen::map(rc::gen::container<std::vector<std::size_t>>(size), [](auto sizes) {
    sizes.push_back(997);
    return sizes;
  });
}

inline std::vector<std::string_view> cut(std::string_view text,
                                         const std::vector<std::size_t>& sizes) {
  std::vector<std::string_view> chunks;
  while (!text.empty()) {
    chunks.push_back(text.substr(0, sizes[chunks.size() % sizes.size()]));
    text.remove_prefix(chunks.back().size());
  }
  return chunks;
}

// What `seq first last` prints.
inline std::string numbers(int first, int last) {
  std::string text;
  for (int number = first; number <= last; ++number) text += std::to_string(number) + '\n';
  return text;
}

inline std::string times(std::size_t count, std::string_view text) {
  std::string all;
  for (; count > 0; --count) all += text;
  return all;
}

}  // namespace palms::output::testing
