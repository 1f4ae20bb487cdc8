// Notices when an interactive command has gone quiet because it waits for input.
#pragma once

#include <string>

#include "keeper/attempt/streams.hpp"
#include "keeper/notice_publisher.hpp"
#include "output/digest.hpp"
#include "runner/runner.hpp"

namespace palms::keeper {

class PromptDetector {
 public:
  PromptDetector(os::Loop& loop, const runner::Runner& runner, const Streams& streams,
                 const output::Digest& digest, NoticePublisher& notices, bool interactive);

  // The command has started or printed.
  void on_output();
  // It was given input, or can take no more.
  void on_answer();
  // A person is in the middle of an answer, and a pause between their keys is no new prompt.
  void on_typing();
  // Withdraws a prompt that the command has given up on, which it may do without a word.
  void confirm();

  // Empty when none is unanswered.
  const std::string& prompt() const { return prompt_; }

 private:
  void look_after(Millis pause);
  std::string waiting_text() const;
  void withdraw();

  os::Loop& loop_;
  const runner::Runner& runner_;
  const Streams& streams_;
  const output::Digest& digest_;
  NoticePublisher& notices_;
  bool interactive_;
  os::Timer quiet_;
  os::Timer doubt_;
  Millis typing_until_{};
  std::string prompt_;
};

}  // namespace palms::keeper
