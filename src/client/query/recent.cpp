#include "client/query/recent.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "client/query/log_page.hpp"
#include "output/decoder.hpp"
#include "store/log/reader.hpp"

namespace palms::client {
namespace {

class LineKeeper final : public output::LineSink {
 public:
  explicit LineKeeper(std::vector<std::string>& lines) : lines_(lines) {}

  void take_lines(std::string_view lines) override {
    for (const auto line : split(lines.substr(0, lines.size() - 1), '\n'))
      lines_.emplace_back(line);
  }
  void take_piece(std::string_view /*piece*/, bool /*starts_line*/) override {}
  void take_long_line(std::string_view /*last_piece*/, std::string_view abridged) override {
    take_lines(abridged);
  }

 private:
  std::vector<std::string>& lines_;
};

// `read` is as store::LogReader::read. `from_middle` decodes a log whose start is not read.
Recent read_recent(const auto& read, std::uint64_t max_bytes, std::uint64_t stop,
                   output::Transcoder from_middle) {
  Recent recent;
  auto start = stop - std::min(stop, max_bytes);
  start += start % 2;  // never inside a UTF-16 unit
  (void)read(start, [&](std::uint64_t offset, std::string_view bytes) {
    if (offset >= stop) return false;
    if (offset != start + recent.bytes.size()) {  // the cap has dropped what lay between
      recent.bytes.clear();
      start = offset;
    }
    recent.bytes.append(bytes.substr(0, stop - offset));
    return true;
  });
  recent.cut = start > 0;
  LineKeeper keeper(recent.lines);
  output::Decoder decoder(keeper, recent.cut ? std::move(from_middle) : output::Transcoder());
  decoder.feed(recent.bytes);
  recent.open_line = decoder.open_line();
  if (recent.cut && !recent.lines.empty()) recent.lines.front().insert(0, "…");
  return recent;
}

}  // namespace

std::string Recent::latest_line() const {
  if (!trim(open_line).empty()) return std::string(trim(open_line));
  const auto found = std::find_if(lines.rbegin(), lines.rend(),
                                  [](const auto& line) { return !trim(line).empty(); });
  return found == lines.rend() ? std::string() : std::string(trim(*found));
}

Recent recent_output(const store::RunFolder& folder, std::uint64_t max_bytes,
                     std::optional<std::uint64_t> end) {
  const auto log = store::LogReader::open(folder.path());
  if (!log || log->stretches().empty()) return {};
  return read_recent(
      [&](std::uint64_t start, const auto& on_bytes) { return log->read(start, on_bytes); },
      max_bytes, end.value_or(log->stretches().back().end()), output::Transcoder(log->encoding()));
}

Recent recent_remote_output(const store::Run& run, std::uint64_t max_bytes, std::uint64_t end) {
  return read_recent([&](std::uint64_t start,
                         const auto& on_bytes) { return read_remote_bytes(run, start, on_bytes); },
                     max_bytes, end, output::Transcoder());
}

}  // namespace palms::client
