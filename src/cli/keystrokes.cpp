#include "cli/keystrokes.hpp"

#include <algorithm>

namespace palms::cli {
namespace {

std::size_t first_key_size(std::string_view bytes) {
  std::size_t size = 1;
  if (bytes.starts_with("\033[") || bytes.starts_with("\033O")) {
    for (size = 2; size < bytes.size() && bytes[size] >= ' ' && bytes[size] < '@';) ++size;
    return std::min(size + 1, bytes.size());
  }
  while (size < bytes.size() && (static_cast<unsigned char>(bytes[size]) & 0xC0) == 0x80) ++size;
  return size;
}

}  // namespace

std::vector<std::string_view> split_keys(std::string_view bytes) {
  std::vector<std::string_view> keys;
  for (; !bytes.empty(); bytes.remove_prefix(keys.back().size()))
    keys.push_back(bytes.substr(0, first_key_size(bytes)));
  return keys;
}

}  // namespace palms::cli
