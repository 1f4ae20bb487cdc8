#include "runner/local/pipe_helper.hpp"

#include <fmt/format.h>

#include "os/named_pipe.hpp"
#include "os/path.hpp"
#include "os/system.hpp"

namespace palms::runner {
namespace {

constexpr std::size_t pipe_bytes = std::size_t{64} << 10;
// To the writer this is a reader that is slow to exit. A program that has printed all it has needs
// some of it to close its output.
constexpr Millis longest_drain{100};
// A test runner can take this long to exit after its last line.
constexpr Millis longest_exit{1000};
constexpr Millis longest_wait_for_receipt{5000};

bool send_report(const std::string& folder, std::string_view line) {
  const auto pipe = os::open_named_pipe(os::join(folder, reports_pipe), os::PipeEnd::Write);
  return pipe && pipe->write(fmt::format("{}\n", line));
}

void copy_input(const std::string& folder) {
  const auto keeper = os::open_named_pipe(os::join(folder, copies_pipe), os::PipeEnd::Write);
  std::string buffer(pipe_bytes, '\0');
  while (const auto count = os::standard_input().read(buffer).value_or(0)) {
    const std::string_view bytes(buffer.data(), count);
    if (keeper) (void)keeper->write(bytes);
    if (!os::standard_output().write(bytes)) break;
  }
  // The tail prints when this process ends, and must not overtake the copy.
  const auto receipts = os::open_named_pipe(os::join(folder, receipts_pipe), os::PipeEnd::Read);
  if (receipts && send_report(folder, copied_report) &&
      os::becomes_readable(*receipts, longest_wait_for_receipt)) {
    (void)receipts->read({buffer.data(), 1});
  }
}

void drain_input(const std::string& folder, const std::string& step, const std::string& stage) {
  const auto deadline = os::awake_now() + longest_drain;
  std::string buffer(pipe_bytes, '\0');
  std::size_t taken = 0;
  while (taken <= pipe_bytes) {
    const auto left = deadline - os::awake_now();
    if (left <= Millis(0) || !os::becomes_readable(os::standard_input(), left)) break;
    const auto count = os::standard_input().read(buffer).value_or(0);
    if (count == 0) return;
    taken += count;
  }
  const bool flooded = taken > pipe_bytes;
  if (!flooded && os::closes_without_writing(os::standard_input(), longest_exit)) return;
  send_report(folder, fmt::format("left {} {} {:d}", step, stage, flooded));
}

}  // namespace

int run_pipe_helper(std::span<const std::string> words) {
  if (words.size() == 2 && words[1] == "copy") copy_input(words[0]);
  if (words.size() == 4 && words[1] == "drain") drain_input(words[0], words[2], words[3]);
  return 0;
}

}  // namespace palms::runner
