#include "agents/prefix/relay.hpp"

#include <string_view>
#include <utility>

#include "os/file_follower.hpp"
#include "os/system.hpp"
#include "os/takeover.hpp"

namespace palms::agents {
namespace {

// The command writes to a plain file by itself, so those bytes never came here.
bool file_ends_mid_line(const os::File& stream) {
  if (!os::is_regular_file(stream)) return false;
  const auto file = os::open_again(stream);
  const auto size = stream.size().value_or(0);
  char last = '\n';
  if (file && size > 0) (void)file->read_at(size - 1, {&last, 1});
  return last != '\n';
}

}  // namespace

void OutputRelay::add(std::string bytes, bool errors) {
  if (bytes.empty()) return;
  total_bytes_ += bytes.size();
  mid_line_ = !bytes.ends_with('\n');
  backlog_.push_back({std::move(bytes), errors});
}

void OutputRelay::add_remarks(std::string lines) {
  if (!lines.empty() && (mid_line_ || file_ends_mid_line(os::standard_error())))
    lines.insert(0, "\n");
  add(std::move(lines), true);
}

void OutputRelay::flush(std::optional<Millis> timeout) {
  for (; !backlog_.empty(); backlog_.pop_front()) {
    auto& [bytes, errors] = backlog_.front();
    if (abandoned(errors)) continue;
    std::string_view rest = bytes;
    switch (os::relay(errors ? os::standard_error() : os::standard_output(), rest, timeout)) {
      case os::Relayed::All: break;
      case os::Relayed::Interrupted: bytes.erase(0, bytes.size() - rest.size()); return;
      case os::Relayed::Refused: refused_ = true; break;
      case os::Relayed::ReaderGone: on_reader_gone(errors); [[fallthrough]];
      case os::Relayed::Stalled: abandoned(errors) = true; break;
    }
  }
}

}  // namespace palms::agents
