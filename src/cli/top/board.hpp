// What `palms top` shows and what its keys do, with no input or output of its own. The selection
// and a question about a stop belong to a run_id, never to a place in the list.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/style.hpp"
#include "client/query/overview.hpp"
#include "client/query/recent.hpp"
#include "os/terminal.hpp"

namespace palms::cli {

class Board {
 public:
  void set_runs(std::vector<client::RunSnapshot> snapshots);
  // The run whose log should be read afresh, if any. A log that is scrolled back stands still.
  std::optional<std::string> log_wanted() const;
  void set_log(const client::Recent& recent);
  // In the last row, until the next key.
  void say(std::string message) { message_ = std::move(message); }

  // Returns the run_id of a stop that these keys have confirmed.
  std::optional<std::string> press(std::string_view bytes);
  bool closed() const { return closed_; }

  // Exactly `size.rows` rows, each narrower than `size.columns`.
  std::vector<std::string> render(os::TerminalSize size, bool colour, WallTime now);

 private:
  struct Log {
    task::Record run;
    std::vector<std::string> lines;
    std::size_t rows_back = 0;
  };

  const client::RunSnapshot* selected() const;
  void press_key(std::string_view key);
  void move(std::ptrdiff_t rows);
  void ask_to_stop();
  std::vector<std::string> render_runs(std::size_t rows, WallTime now, const Style& style);
  std::vector<std::string> render_log(std::size_t rows, const Style& style);
  std::string render_footer(const Style& style) const;

  std::vector<client::RunSnapshot> snapshots_;
  std::size_t selected_ = 0;
  std::size_t first_shown_ = 0;
  std::size_t page_ = 1;  // in rows, as last drawn
  std::optional<Log> log_;
  std::optional<task::Record> to_stop_;
  std::string message_;
  bool closed_ = false;
};

}  // namespace palms::cli
