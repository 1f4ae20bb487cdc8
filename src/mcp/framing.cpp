#include "mcp/framing.hpp"

#include <utility>

#include "base/text.hpp"

namespace palms::mcp {
namespace {

constexpr std::size_t max_id_member_bytes = 512;

}  // namespace

void IdScanner::feed(std::string_view bytes) {
  for (const char letter : bytes) {
    if (in_string_) {
      in_string_ = escaped_ || letter != '"';
      escaped_ = !escaped_ && letter == '\\';
    } else if (letter == '"') {
      in_string_ = true;
    } else if (letter == '{' || letter == '[') {
      if (++depth_ == 1) continue;
    } else if (letter == '}' || letter == ']') {
      if (depth_ == 1) end_member();
      if (depth_ > 0) --depth_;
    } else if (letter == ',' && depth_ == 1) {
      end_member();
      continue;
    } else if (letter == ' ' || letter == '\t') {
      continue;
    }
    if (depth_ > 0 && member_.size() < max_id_member_bytes) member_ += letter;
  }
}

void IdScanner::end_member() {
  constexpr std::string_view key = R"("id":)";
  if (member_.starts_with(key) && member_.size() < max_id_member_bytes) {
    id_ = member_.substr(key.size());
  }
  member_.clear();
}

LineReader::LineReader(std::size_t max_line_bytes, Handlers handlers)
    : max_line_bytes_(max_line_bytes), handlers_(std::move(handlers)) {}

void LineReader::feed(std::string_view bytes) {
  for (auto end = bytes.find('\n'); end != std::string_view::npos; end = bytes.find('\n')) {
    append(bytes.substr(0, end));
    end_line();
    bytes.remove_prefix(end + 1);
  }
  append(bytes);
}

void LineReader::append(std::string_view bytes) {
  if (!oversized_ && line_.size() + bytes.size() > max_line_bytes_) {
    oversized_ = true;
    scanner_.feed(std::exchange(line_, {}));
  }
  if (oversized_) {
    scanner_.feed(bytes);
  } else {
    line_ += bytes;
  }
}

void LineReader::end_line() {
  if (std::exchange(oversized_, false)) {
    handlers_.on_oversized(std::exchange(scanner_, {}).id());
  } else if (const auto line = std::exchange(line_, {}); !trim(line).empty()) {
    handlers_.on_line(line);
  }
}

}  // namespace palms::mcp
