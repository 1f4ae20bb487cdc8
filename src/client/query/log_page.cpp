#include "client/query/log_page.hpp"

#include <algorithm>
#include <utility>

#include "client/remote/gateway_call.hpp"
#include "os/fs.hpp"
#include "store/remote_run.hpp"

namespace palms::client {
namespace {

// Most readers want little. Each page is sought from the log's start, so they grow.
constexpr std::uint64_t first_page_bytes = std::uint64_t{32} << 10;
constexpr std::uint64_t largest_page_bytes = std::uint64_t{2} << 20;
constexpr std::uint64_t bytes_around_a_line = 32;

std::uint64_t count_in(const Json& json, std::string_view key) {
  return static_cast<std::uint64_t>(std::max<std::int64_t>(number_of(json, key), 0));
}

Result<Json> page_of_bytes(const store::RunFolder& folder, std::uint64_t offset) {
  const auto log = store::LogReader::open(folder.path());
  PALMS_TRY(log);
  auto pieces = Json::array();
  std::uint64_t size = 0;
  PALMS_TRY(log->read(offset, [&](std::uint64_t at, std::string_view bytes) {
    pieces.push_back({{"offset", at}, {"bytes", bytes}});
    return (size += bytes.size()) < largest_page_bytes;
  }));
  return Json{{"pieces", std::move(pieces)}, {"full", size >= largest_page_bytes}};
}

Result<Json> page_of_lines(const store::RunFolder& folder, const Json& question) {
  LineQuery query{count_in(question, "first"), count_in(question, "last"),
                  text_of(question, "grep"), count_in(question, "context")};
  if (question.contains("tail")) query.tail = count_in(question, "tail");
  const auto room = std::min(count_in(question, "page_bytes"), largest_page_bytes);
  auto lines = Json::array();
  std::uint64_t size = 0;
  std::uint64_t full_after = 0;
  const auto reader = LineReader::in_folder(folder.path(), query, [&](const store::LogLine& line) {
    if (full_after > 0) return false;
    if (line.number <= count_in(question, "given")) return true;
    lines.push_back(
        {{"kind", static_cast<int>(line.kind)}, {"number", line.number}, {"text", line.text}});
    if (line.dropped_bytes > 0) lines.back()["dropped_bytes"] = line.dropped_bytes;
    size += line.text.size() + bytes_around_a_line;
    if (size >= room && line.kind == store::LogLine::Kind::Whole) full_after = line.number;
    return true;
  });
  const auto round = reader->read(static_cast<LastLine>(number_of(question, "last_line")));
  PALMS_TRY(round);
  return Json{{"lines", std::move(lines)},
              {"lines_read", full_after > 0 ? full_after : round->lines_read},
              {"full", full_after > 0}};
}

// Before its start there is no log, and no need of a link.
bool may_have_a_log(const store::Run& run) {
  const auto remote = store::read_remote_run(run.folder().path());
  if (!remote) return true;
  const auto outcome = run.folder().look().outcome;
  return outcome ? outcome->log.bytes > 0 ||
                       (remote->confirmed && outcome->status == task::Status::Lost)
                 : remote->confirmed;
}

class RemoteLineReader final : public LineReader {
 public:
  RemoteLineReader(store::Run run, LineQuery query, store::LogLines::OnLine on_line)
      : run_(std::move(run)), query_(std::move(query)), on_line_(std::move(on_line)) {}

  Result<LogRound> read(LastLine last_line) override {
    for (bool full = may_have_a_log(run_); full;) {
      const auto page = ask_host(run_, protocol::HostMessage::Kind::ReadLog, question(last_line));
      PALMS_TRY(page);
      for (const auto& item : member(*page, "lines")) {
        if (!give(item)) return LogRound{count_in(item, "number") - 1, false};
      }
      query_.tail.reset();
      lines_read_ = std::max(lines_read_, count_in(*page, "lines_read"));
      full = flag_of(*page, "full");
      if (full) page_bytes_ = std::min(page_bytes_ * 4, largest_page_bytes);
    }
    return LogRound{lines_read_, lines_read_ < query_.last};
  }

 private:
  // It begins early enough to see the matches whose context is yet to come.
  Json question(LastLine last_line) const {
    Json json{
        {"first", std::max(query_.first, lines_read_ + 1 - std::min(lines_read_, query_.context))},
        {"last", query_.last},
        {"given", given_},
        {"grep", query_.grep},
        {"context", query_.context},
        {"last_line", static_cast<int>(last_line)},
        {"page_bytes", page_bytes_}};
    if (query_.tail) json["tail"] = *query_.tail;
    return json;
  }

  bool give(const Json& item) {
    const auto text = text_of(item, "text");
    const store::LogLine line{static_cast<store::LogLine::Kind>(number_of(item, "kind")),
                              count_in(item, "number"), text, count_in(item, "dropped_bytes")};
    if (line.kind == store::LogLine::Kind::Whole) given_ = line.number;
    const bool repeats_gap = line.kind == store::LogLine::Kind::Gap &&
                             std::exchange(last_gap_, line.number) == line.number;
    return repeats_gap || on_line_(line);
  }

  store::Run run_;
  LineQuery query_;
  store::LogLines::OnLine on_line_;
  std::uint64_t lines_read_ = 0;
  std::uint64_t given_ = 0;
  std::uint64_t last_gap_ = 0;
  std::uint64_t page_bytes_ = first_page_bytes;
};

}  // namespace

Result<Json> read_log_page(const store::RunFolder& folder, const Json& question) {
  if (!os::exists(folder.path())) return fail(Errc::NotFound, "its log there has been removed");
  return question.contains("offset") ? page_of_bytes(folder, count_in(question, "offset"))
                                     : page_of_lines(folder, question);
}

std::unique_ptr<LineReader> remote_line_reader(const store::Run& run, LineQuery query,
                                               store::LogLines::OnLine on_line) {
  return std::make_unique<RemoteLineReader>(run, std::move(query), std::move(on_line));
}

Result<> read_remote_bytes(const store::Run& run, std::uint64_t offset,
                           const store::LogReader::OnBytes& on_bytes) {
  for (bool full = may_have_a_log(run); full;) {
    const auto page = ask_host(run, protocol::HostMessage::Kind::ReadLog, {{"offset", offset}});
    PALMS_TRY(page);
    for (const auto& piece : member(*page, "pieces")) {
      const auto bytes = text_of(piece, "bytes");
      if (!on_bytes(count_in(piece, "offset"), bytes)) return {};
      offset = count_in(piece, "offset") + bytes.size();
    }
    full = flag_of(*page, "full");
  }
  return {};
}

}  // namespace palms::client
