// The one line on stderr that shows a wait going on. It leaves nothing behind.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "cli/style.hpp"
#include "client/wait/wait.hpp"
#include "os/loop.hpp"

namespace palms::cli {

class LiveLine {
 public:
  struct Options {
    bool json = false;    // a program reads the reply, perhaps through a terminal: draw nothing
    bool stream = false;  // copy the output that progress carries to stderr
  };

  // Sets `wait.on_progress` when there is something to show, so it must outlive the wait.
  LiveLine(client::Session& session, client::WaitOptions& wait, Options options);
  LiveLine(const LiveLine&) = delete;
  LiveLine& operator=(const LiveLine&) = delete;
  ~LiveLine();

 private:
  void update(const client::Progress& progress);
  void draw();
  void erase();

  client::Session& session_;
  os::Timer timer_;
  bool draws_;
  bool drawn_ = false;
  client::Progress latest_;
  Millis reported_at_{};
  std::map<std::string, std::optional<Millis>> usual_;  // by run_id, once looked up
};

// The line itself, narrower than the terminal.
std::string render_progress(const client::Progress& progress, const Style& style,
                            std::optional<Millis> usual = {});

}  // namespace palms::cli
