#include "client/wait/seen_output.hpp"

#include <string_view>
#include <unordered_set>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"

namespace palms::client {
namespace {

constexpr std::size_t most_seen_bytes = std::size_t{32} << 10;
constexpr std::string_view left_out_mark = "…";

// The latest lines as they were shown, each with its number.
std::string seen_lines_path(const store::RunFolder& folder, const std::string& caller) {
  return os::join(folder.path(), "seen-" + hash_of(caller));
}

}  // namespace

std::string seen_lines(const store::RunFolder& folder, const std::string& caller) {
  return os::read_file(seen_lines_path(folder, caller), most_seen_bytes).value_or("");
}

std::string without_lines(const std::string& output, const std::string& seen_lines) {
  if (seen_lines.empty()) return output;
  const auto stored_lines = split(seen_lines, '\n');
  const std::unordered_set<std::string_view> seen(stored_lines.begin(), stored_lines.end());
  std::string text;
  bool in_gap = false;
  bool any_new = false;
  for (const auto line : split(output, '\n')) {
    const bool left_out = line == left_out_mark || seen.contains(line);
    if (!left_out || !in_gap) text.append(left_out ? left_out_mark : line).push_back('\n');
    in_gap = left_out;
    any_new = any_new || !left_out;
  }
  return any_new ? text.substr(0, text.size() - 1) : "";
}

void mark_lines_seen(const store::RunFolder& folder, const std::string& caller,
                     const std::string& output) {
  auto text = seen_lines(folder, caller) + output + '\n';
  if (text.size() > most_seen_bytes)
    text.erase(0, text.find('\n', text.size() - most_seen_bytes) + 1);
  (void)os::write_file(seen_lines_path(folder, caller), text);
}

}  // namespace palms::client
