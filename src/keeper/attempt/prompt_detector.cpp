#include "keeper/attempt/prompt_detector.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "os/input_wait.hpp"
#include "task/hints.hpp"

namespace palms::keeper {
namespace {

constexpr Millis first_quiet{150};
// A quiet spell is looked at a few times, each pause twice the last, and then left alone.
constexpr Millis last_quiet{10000};
constexpr Millis typing_quiet{10000};
// Output that never pauses would put off the next look for ever.
constexpr Millis longest_unconfirmed{1000};
constexpr std::size_t most_prompt_bytes = 300;

}  // namespace

PromptDetector::PromptDetector(os::Loop& loop, const runner::Runner& runner, const Streams& streams,
                               const output::Digest& digest, NoticePublisher& notices,
                               bool interactive)
    : loop_(loop),
      runner_(runner),
      streams_(streams),
      digest_(digest),
      notices_(notices),
      interactive_(interactive),
      quiet_(loop),
      doubt_(loop) {}

void PromptDetector::on_output() {
  if (!interactive_ || !streams_.input_is_open()) return;
  if (!prompt_.empty() && !doubt_.active())
    doubt_.start(longest_unconfirmed, [this] { confirm(); });
  look_after(std::max(first_quiet, typing_until_ - loop_.now()));
}

void PromptDetector::on_typing() {
  on_answer();
  typing_until_ = loop_.now() + typing_quiet;
  on_output();
}

void PromptDetector::on_answer() {
  typing_until_ = {};
  quiet_.stop();
  withdraw();
  on_output();
}

void PromptDetector::confirm() {
  if (prompt_.empty() || waiting_text() == prompt_) return;
  withdraw();
  look_after(first_quiet);
}

void PromptDetector::withdraw() {
  doubt_.stop();
  if (!std::exchange(prompt_, {}).empty()) notices_.withdraw(task::Notice::Kind::Prompt);
}

void PromptDetector::look_after(Millis pause) {
  quiet_.start(pause, [this, pause] {
    auto text = waiting_text();
    if (text != prompt_) withdraw();  // a prompt that was only redrawn is no news
    if (pause * 2 <= last_quiet) look_after(pause * 2);
    if (!text.empty() && prompt_.empty()) {
      prompt_ = std::move(text);
      notices_.post({.kind = task::Notice::Kind::Prompt, .lines = {prompt_}});
    }
  });
}

std::string PromptDetector::waiting_text() const {
  if (!streams_.input_is_open()) return {};
  const auto wait = os::input_wait_of(runner_.processes(), streams_.input_descriptor());
  const auto open = digest_.open_line();
  if (wait == os::InputWait::No || (wait == os::InputWait::Maybe && !task::looks_like_prompt(open)))
    return {};
  const auto text = clip(digest_.latest_line(), most_prompt_bytes);
  return text.empty() ? "(no question was printed)" : text;
}

}  // namespace palms::keeper
