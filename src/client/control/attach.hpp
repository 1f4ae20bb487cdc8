// A person's line to an interactive run. It marks nothing as told or read, so the run's callers
// still hear of it as they would have.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "client/query/recent.hpp"
#include "client/wait/link.hpp"
#include "os/terminal.hpp"

namespace palms::client {

class Attachment {
 public:
  struct Handlers {
    std::function<void(std::string_view bytes)> on_output;  // as the command wrote it
    std::function<void(const std::string& cause)> on_refused;
  };

  // Refuses a run that takes no input.
  static Result<std::unique_ptr<Attachment>> open(Session& session, const std::string& id);
  Attachment(Session& session, const Run& run, bool has_terminal);

  bool has_terminal() const { return has_terminal_; }
  bool over() const { return link_.over(); }
  task::Record record() const;

  // The end of what it had printed when open() returned.
  Recent recent() const;
  // All that it has printed since goes to the handlers.
  void listen(Handlers handlers);

  void type(std::string_view bytes, bool eof = false);
  void resize(os::TerminalSize size);

 private:
  void take(const protocol::Reply& reply);

  Session& session_;
  Link link_;
  bool has_terminal_;
  std::optional<std::uint64_t> logged_bytes_;  // at the keeper's first answer
  std::string early_output_;
  std::optional<os::TerminalSize> size_;
  Handlers handlers_;
};

}  // namespace palms::client
