// A pipe, socket or terminal on the event loop. Nothing here blocks.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "base/result.hpp"
#include "os/file.hpp"
#include "os/loop.hpp"

namespace palms::os {

struct Pipe {
  // Which ends will become Streams. An end that a command gets must block, as it does in a shell.
  enum class Use { WeRead, WeWrite, BothOurs, Neither };

  static Result<Pipe> make(Use use);

  // Makes room for 1 MiB where the system allows it.
  void enlarge() const;

  File read_end;
  File write_end;
};

class Stream {
 public:
  Stream(Loop& loop, File file);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();  // drops what is still queued

  // `on_end` comes once, at end-of-file or on an error.
  void read(std::function<void(std::string_view)> on_data, std::function<void()> on_end);
  void pause();
  void resume();
  // Delivers what can be read at once, but no more than a writer could have left unread.
  void drain();

  // Queues the bytes. They are dropped when the other end is gone.
  void write(std::string bytes);
  std::size_t queued() const;
  // Called each time the queue has become empty.
  void on_flushed(std::function<void()> callback);

  int descriptor() const { return descriptor_; }

 private:
  struct Handle;
  Handle* handle_;  // freed by the loop once closed
  int descriptor_;
};

}  // namespace palms::os
