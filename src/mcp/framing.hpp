// Cuts a byte stream into messages, one a line, in bounded memory.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace palms::mcp {

// Finds the top-level "id" of a message that is JSON but cannot be parsed, as past a limit. Without
// it the refusal would reach nobody. Clients put the id first or last, so it reads all the text.
class IdScanner {
 public:
  void feed(std::string_view bytes);
  // The id as JSON text; empty when there is none.
  const std::string& id() const { return id_; }

 private:
  void end_member();

  std::size_t depth_ = 0;
  bool in_string_ = false;
  bool escaped_ = false;
  std::string member_;  // the start of the present top-level member, without spacing
  std::string id_;
};

class LineReader {
 public:
  struct Handlers {
    std::function<void(std::string_view line)> on_line;
    std::function<void(const std::string& id)> on_oversized;
  };

  LineReader(std::size_t max_line_bytes, Handlers handlers);

  void feed(std::string_view bytes);
  // The last line needs no line end.
  void finish() { end_line(); }

 private:
  void append(std::string_view bytes);
  void end_line();

  std::size_t max_line_bytes_;
  Handlers handlers_;
  std::string line_;
  bool oversized_ = false;
  IdScanner scanner_;
};

}  // namespace palms::mcp
