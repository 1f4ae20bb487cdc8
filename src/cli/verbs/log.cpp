// `palms log`.
#include <fmt/format.h>

#include <cstddef>
#include <utility>

#include "base/json.hpp"
#include "cli/console.hpp"
#include "cli/verbs.hpp"
#include "client/query/log.hpp"

namespace palms::cli {
namespace {

Syntax log_syntax() {
  return {.usage = {"ID [flags]"},
          .description =
              "Prints a run's output as a terminal would leave it, with secrets masked. Line "
              "numbers are those in the run's record, also where the log's cap dropped the middle. "
              "The flags narrow each other, and --tail comes last.",
          .operands = {"ID", 1, 1},
          .flags = {{"tail", "N", "only the last N lines", 'n'},
                    {"lines", "A:B", "only lines A to B; either may be left out"},
                    {"grep", "RE", "only lines that match, with their numbers"},
                    {"context", "N", "and N lines before and after each", 'C'},
                    {"new", "", "only what you have not read"},
                    {"follow", "", "go on printing until the run ends", 'f'},
                    {"numbers", "", "put each line's number before it"},
                    {"raw", "", "the stored bytes, with colours and redraws"}},
          .examples = {{"palms log build --lines 2480:2520", "Read around an error"},
                       {"palms log web --new --grep ERROR", "Check a server since the last look"},
                       {"palms log build --tail 20 --follow", "Watch a run"}}};
}

// Gathers lines, since a write for each would be most of the work.
class LogPrinter {
 public:
  LogPrinter(bool json, bool numbers) : json_(json), numbers_(numbers) {}

  bool add(const store::LogLine& line) {
    constexpr std::size_t batch_bytes = std::size_t{64} << 10;
    text_ += json_ ? as_json(line) : as_text(line);
    return text_.size() < batch_bytes || flush();
  }

  bool add_raw(std::uint64_t dropped, std::string_view bytes) {
    if (dropped > 0) print_aside(fmt::format("palms: the log's cap dropped {} bytes\n", dropped));
    text_ = bytes;
    return flush().has_value();
  }

  // After a failure it prints nothing more, and keeps giving that failure.
  Result<> flush() {
    if (printed_) printed_ = print(text_);
    text_.clear();
    return printed_;
  }

 private:
  static std::string as_json(const store::LogLine& line) {
    if (line.kind == store::LogLine::Kind::Gap) {
      return json_line({{"dropped_bytes", line.dropped_bytes}, {"next_line", line.number}});
    }
    Json object{{"line", line.number}, {"text", line.text}};
    if (line.kind == store::LogLine::Kind::Open) object["open"] = true;
    return json_line(object);
  }

  std::string as_text(const store::LogLine& line) const {
    if (line.kind == store::LogLine::Kind::Gap)
      return store::log_gap_mark(line.dropped_bytes, line.number) + '\n';
    return numbers_ ? fmt::format("{}: {}\n", line.number, line.text)
                    : std::string(line.text) + '\n';
  }

  bool json_;
  bool numbers_;
  std::string text_;
  Result<> printed_;
};

Result<client::LogQuery> log_query_of(const Arguments& arguments) {
  const auto tail = arguments.number("tail");
  PALMS_TRY(tail);
  const auto context = arguments.number("context");
  PALMS_TRY(context);
  for (const std::string_view name :
       {"tail", "lines", "grep", "context", "new", "numbers", "json"}) {
    if (arguments.on("raw") && arguments.value(name).value_or("false") != "false") {
      return fail(Errc::BadInput,
                  fmt::format("--raw prints bytes and --{} needs lines; leave one out", name));
    }
  }
  return client::LogQuery{.lines = arguments.value("lines").value_or(""),
                          .grep = arguments.value("grep").value_or(""),
                          .context = static_cast<std::uint64_t>(context->value_or(0)),
                          .unread = arguments.on("new"),
                          .tail = *tail};
}

Result<int> perform_log(const Arguments& arguments) {
  const auto query = log_query_of(arguments);
  PALMS_TRY(query);
  client::Session session;
  LogPrinter printer(arguments.json(),
                     arguments.value("numbers") ? arguments.on("numbers") : !query->grep.empty());
  const auto tell = [&](const client::Reply& reply) {
    return printer.flush().map([&] { client::acknowledge(session, reply); });
  };
  const auto follow = arguments.on("follow") ? client::Follow(tell) : nullptr;
  const auto& id = arguments.operands[0];
  const auto reply =
      arguments.on("raw")
          ? client::read_raw_log(
                session, id,
                [&](auto dropped, auto bytes) { return printer.add_raw(dropped, bytes); }, follow)
          : client::read_log(
                session, id, *query, [&](const auto& line) { return printer.add(line); }, follow);
  PALMS_TRY(reply.and_then(tell));
  return 0;
}

}  // namespace

Verb log_verb() {
  return {"log", "print a run's output", log_syntax, perform_log};
}

}  // namespace palms::cli
