// The tool read_log.
#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "client/query/log.hpp"
#include "mcp/call.hpp"
#include "mcp/replies.hpp"
#include "mcp/tools.hpp"
#include "output/bytes.hpp"
#include "output/clip.hpp"
#include "output/pattern.hpp"

namespace palms::mcp {
namespace {

// The rest is for notices.
constexpr std::size_t log_page_bytes = reply_budget * 3 / 4;
// Escaped for JSON, a line is twice as long at most, so one always fits.
constexpr std::size_t log_line_bytes = log_page_bytes / 3;

constexpr Parameter log_parameters[] = {
    {"id", task::FieldType::Name, "a run_id or task_id", true},
    {"tail", task::FieldType::Number, "last N lines"},
    {"lines", task::FieldType::Text, "a range, A:B"},
    {"grep", task::FieldType::Pattern, "only lines matching this RE2"},
    {"context", task::FieldType::Number, "lines around each match"},
    {"new", task::FieldType::Flag, "only unread lines"},
};

// The first lines that fit in a reply, or of a tail the last.
class LogPage {
 public:
  explicit LogPage(const client::LogQuery& query)
      : keeps_last_(query.tail.has_value()), grep_(query.grep) {}

  bool add(const store::LogLine& line) {
    auto text = line.kind == store::LogLine::Kind::Gap
                    ? store::log_gap_mark(line.dropped_bytes, line.number)
                    : fmt::format("{}: {}", line.number, clipped(line.text));
    const std::size_t size = dump_json(text).size();
    if (!keeps_last_ && size_ + size > log_page_bytes) {
      first_left_out_ = line.number;
      return false;
    }
    entries_.push_back({line.number, std::move(text), size});
    for (size_ += size; size_ > log_page_bytes; entries_.pop_front()) {
      size_ -= entries_.front().size;
      ++left_out_;
      if (first_left_out_ == 0) first_left_out_ = entries_.front().number;
    }
    return true;
  }

  std::string text() const {
    std::string text;
    for (const auto& entry : entries_) text.append(text.empty() ? "" : "\n").append(entry.text);
    return text;
  }

  // The arguments that give the next page, beside the id and the pattern; null after the last.
  Json next_arguments(const client::LogQuery& query) const {
    if (first_left_out_ == 0) return nullptr;
    if (keeps_last_) {
      const std::uint64_t last = std::max(entries_.front().number - 1, first_left_out_);
      return {{"lines", fmt::format("{}:{}", first_left_out_, last)}, {"tail", left_out_}};
    }
    const auto colon = query.lines.find(':');
    const auto last = colon == std::string::npos ? query.lines : query.lines.substr(colon + 1);
    Json arguments{{"lines", fmt::format("{}:{}", first_left_out_, last)}};
    if (query.unread) arguments["new"] = true;
    return arguments;
  }

 private:
  struct Entry {
    std::uint64_t number;
    std::string text;
    std::size_t size;
  };

  // Of a long line that a search found, the part around the match.
  std::string clipped(std::string_view text) {
    if (grep_.empty() || text.size() <= log_line_bytes)
      return output::clip_line(text, log_line_bytes);
    if (!pattern_) pattern_ = *output::Pattern::compile(grep_);
    const auto match = pattern_->find(text, true, true);
    return output::clip_around(text, match ? output::offset_in(text, *match) : 0, log_line_bytes);
  }

  bool keeps_last_;
  std::string grep_;
  std::optional<output::Pattern> pattern_;  // `grep_`, which is valid once a line has come
  std::deque<Entry> entries_;
  std::size_t size_ = 0;
  std::uint64_t first_left_out_ = 0;
  std::uint64_t left_out_ = 0;
};

Result<Json> read_log(Call& call, const Arguments& arguments) {
  const client::LogQuery query{
      .lines = arguments.text("lines"),
      .grep = arguments.text("grep"),
      .context = static_cast<std::uint64_t>(arguments.number("context").value_or(0)),
      .unread = arguments.flag("new"),
      .tail = arguments.number("tail")};
  LogPage page(query);
  auto reply = client::read_log(call.session(), arguments.text("id"), query,
                                [&](const auto& line) { return page.add(line); });
  if (!reply) return fail(reply.error());
  call.told = std::move(*reply);
  const auto& run_id = call.told.receipts.front().run_id;
  Json body{{"run_id", run_id}, {"output", page.text()}};
  if (auto next = page.next_arguments(query); !next.is_null()) {
    next["id"] = run_id;
    if (!query.grep.empty()) next["grep"] = query.grep;
    if (query.context > 0) next["context"] = query.context;
    body["next"] = "read_log " + dump_json(next);
  }
  return body;
}

}  // namespace

const Tool read_log_tool{
    .name = "read_log",
    .description = "Read a run's numbered output lines, a page at a time.",
    .parameters = log_parameters,
    .run = read_log,
    .read_only = true,
};

}  // namespace palms::mcp
