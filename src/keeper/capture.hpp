// Reads a command's output, and passes it through the masker to the log and the digest.
#pragma once

#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "keeper/tail_output.hpp"
#include "os/file_follower.hpp"
#include "os/stream.hpp"
#include "output/digest.hpp"
#include "output/line_search.hpp"
#include "output/masker.hpp"
#include "store/log/writer.hpp"
#include "task/contract.hpp"
#include "task/record.hpp"

namespace palms::keeper {

class Capture {
 public:
  // Gets each chunk as it was read, after the log and the digest have had it. Of a file that
  // is followed, which has its bytes already, it gets none.
  using OnOutput = std::function<void(std::string_view raw, bool errors)>;

  // A pattern is searched for as long as this is held.
  using Watch = std::shared_ptr<output::Digest::OnMatch>;

  Capture(os::Loop& loop, const std::string& run_folder, const task::OutputPolicy& policy,
          std::vector<std::string> secrets, OnOutput on_output);

  // What kept processes print after the run goes to `late`, where that is given.
  os::Stream& add(os::File source, bool errors, os::File late = {});
  // For a file that the command writes by itself.
  void follow(os::File file);
  // Takes what the files hold now for their end. Returns how much of that is still unread.
  std::uint64_t stop_following();
  // What goes into a closing `| tail`. It is logged and searched, and is not the command's output.
  // An empty piece ends it.
  void take_copy(std::string_view raw);
  // Output that the runner has fetched by itself.
  void take_fetched(std::string_view raw);
  // `copy` gets all that goes to the log, masked and before any cap.
  void copy_log_to(std::function<void(std::string_view)> copy) { log_copy_ = std::move(copy); }
  void set_paused(bool paused);
  // Closes that stream, whose writers then find their reader gone.
  void hang_up(bool errors);
  // Late output waits for this, so that it cannot overtake what the caller has yet to write.
  void release_late_output();

  // Takes in what can be read at once.
  void catch_up();
  // All the bytes that the command has printed by now.
  std::uint64_t count_printed();
  // Takes in what the command left unread. Later output is neither stored nor reported.
  void finish();
  // What stood after the last newline at that moment.
  const std::string& last_open_line() const { return last_open_line_; }
  // Between two attempts: ends the open line, and lets what follows be condensed by itself.
  void begin_next_attempt();
  // Whether every writer has closed its end.
  bool closed() const;

  // The contract's patterns search the lines as they were printed, so that a secret which is also
  // an ordinary word changes no verdict. `on_match` gets the line masked. An empty pattern, here
  // and below, matches nothing; any other was checked before the launch.
  [[nodiscard]] Watch watch(const std::string& pattern, output::Digest::OnMatch on_match);
  bool open_line_matches(const std::string& pattern) const;

  // Puts that line first among those that explain a failure.
  void blame(std::uint64_t number);
  const output::Digest& attempt_digest() const { return retry_digest_ ? *retry_digest_ : digest_; }
  output::Digest& digest() { return digest_; }
  const output::Digest& digest() const { return digest_; }
  // Sets `output` and `log`, and warns of what the disk refused.
  void report(task::Record& record, bool failed) const;
  // Where the log has more than the script printed, sets `output` to what it printed.
  void report_own_output(task::Record& record) const;

 private:
  struct Source {
    Source(os::Loop& loop, os::File file, const std::vector<std::string>& secrets)
        : stream(loop, std::move(file)), masker(secrets) {}

    os::Stream stream;
    output::Masker masker;
    os::File late;
    bool errors = false;
    bool open = true;
  };

  struct FollowedFile {
    explicit FollowedFile(const std::vector<std::string>& secrets) : masker(secrets) {}

    output::Masker masker;
    std::optional<os::FileFollower> follower;
  };

  void take(output::Masker& masker, std::string_view raw);
  void store(std::string_view masked);
  std::string masked_line(std::uint64_t number, std::string_view line) const;

  os::Loop& loop_;
  std::string log_path_;
  std::vector<std::string> secrets_;
  OnOutput on_output_;
  output::Budget budget_;
  store::LogWriter log_;
  output::Digest digest_;
  std::optional<output::Digest> retry_digest_;  // of the latest attempt, if that is not the first
  output::LineSearches searches_;
  std::optional<output::Decoder> unmasked_;         // only with patterns
  std::optional<std::uint64_t> after_private_key_;  // the line of the first, with patterns
  std::list<FollowedFile> files_;
  std::list<Source> sources_;
  TailOutput tail_;
  std::optional<output::Masker> copy_masker_;
  std::optional<output::Masker> fetched_masker_;
  std::function<void(std::string_view)> log_copy_;
  std::string last_open_line_;
  std::uint64_t printed_bytes_ = 0;
  bool paused_ = false;
  bool finished_ = false;
  bool late_released_ = false;
};

}  // namespace palms::keeper
