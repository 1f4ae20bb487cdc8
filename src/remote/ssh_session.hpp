// One `ssh` process, from its start to the relay's messages on its standard streams.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "os/process_tree.hpp"
#include "os/stream.hpp"
#include "protocol/frames.hpp"
#include "protocol/host_messages.hpp"

namespace palms::remote {

class SshSession {
 public:
  struct Handlers {
    std::function<void()> on_progress;  // bytes have come, or a piece of the program has gone
    std::function<void(const protocol::HostMessage&)> on_message;
    // Comes once, and may destroy the session. The cause is in ssh's own words.
    std::function<void(const std::string& cause)> on_end;
  };

  static Result<std::unique_ptr<SshSession>> start(os::Loop& loop, os::ProcessTree& tree,
                                                   const std::string& host,
                                                   os::Environment environment, Handlers handlers);
  ~SshSession();  // ends ssh

  // Only once a message has come.
  void send(const protocol::HostMessage& message);
  // What ssh or the far machine has said so far.
  std::string complaint() const;

 private:
  SshSession(os::ProcessTree& tree, Handlers handlers);

  void take(std::string_view bytes);
  void upload_a_piece();
  void kill();
  void on_exit(const os::Exit& exit);

  os::ProcessTree& tree_;
  Handlers handlers_;
  std::shared_ptr<SshSession*> alive_ = std::make_shared<SshSession*>(this);
  std::optional<os::ProcessId> process_;
  std::optional<os::Stream> input_;
  std::optional<os::Stream> output_;
  std::optional<os::Stream> errors_;
  std::string program_;  // this one, until the relay runs
  std::size_t uploaded_bytes_ = 0;
  std::string greeting_;  // the output before the relay's mark
  std::string complaint_;
  std::optional<protocol::FrameReader> frames_;
};

}  // namespace palms::remote
