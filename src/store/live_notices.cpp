#include "store/live_notices.hpp"

#include <algorithm>
#include <utility>

#include "base/json.hpp"
#include "base/text.hpp"

namespace palms::store {
namespace {

constexpr std::size_t most_live_notices = 16;
constexpr std::size_t most_notice_lines = 10;
constexpr std::size_t most_notice_line_bytes = 400;

}  // namespace

void LiveNotice::add_line(std::string_view line) {
  if (lines.size() < most_notice_lines) {
    lines.push_back(clip(line, most_notice_line_bytes));
  } else {
    ++suppressed;
  }
}

std::int64_t LiveNotice::weight() const {
  return std::max<std::int64_t>(static_cast<std::int64_t>(lines.size() + suppressed), 1);
}

void add_live_notice(std::vector<LiveNotice>& notices, LiveNotice notice) {
  using Kind = task::Notice::Kind;
  notice.number = (notices.empty() ? 0 : notices.back().number) + notice.weight();
  notices.push_back(std::move(notice));
  if (notices.size() <= most_live_notices) return;
  // The other kinds come once in an attempt, and matter more.
  const auto repeated = std::ranges::find_if(notices, [](const LiveNotice& old) {
    return old.kind == Kind::Match || old.kind == Kind::Prompt || old.kind == Kind::Unready;
  });
  notices.erase(repeated == notices.end() ? notices.begin() : repeated);
}

std::vector<LiveNotice> notices_after(const std::vector<LiveNotice>& notices, std::int64_t told) {
  std::vector<LiveNotice> pending;
  std::int64_t dropped = 0;
  for (auto notice : notices) {
    if (notice.number <= told) continue;
    dropped += std::max<std::int64_t>(notice.number - notice.weight() - told, 0);
    told = notice.number;
    if (notice.kind == task::Notice::Kind::Match) {
      notice.suppressed += static_cast<std::uint64_t>(std::exchange(dropped, 0));
    }
    if (!notice.withdrawn) pending.push_back(std::move(notice));
  }
  return pending;
}

std::string dump_live_notices(const std::vector<LiveNotice>& notices) {
  auto json = Json::array();
  for (const auto& notice : notices) {
    json.push_back({{"number", notice.number},
                    {"kind", task::name_of(notice.kind)},
                    {"lines", notice.lines},
                    {"suppressed", notice.suppressed},
                    {"withdrawn", notice.withdrawn},
                    {"processes", to_json(notice.processes)},
                    {"line_numbers", notice.line_numbers}});
  }
  return dump_json(json);
}

std::vector<LiveNotice> parse_live_notices(std::string_view text) {
  std::vector<LiveNotice> notices;
  if (text.empty()) return notices;
  for (const auto& item : parse_json(text).value_or(Json())) {
    const auto kind = task::notice_kind_named(text_of(item, "kind"));
    if (!kind) continue;
    notices.push_back({number_of(item, "number"), *kind, texts_of(item, "lines"),
                       static_cast<std::uint64_t>(number_of(item, "suppressed")),
                       flag_of(item, "withdrawn"),
                       task::processes_from(member(item, "processes"))});
    for (const auto& number : member(item, "line_numbers")) {
      if (number.is_number_unsigned())
        notices.back().line_numbers.push_back(number.get<std::uint64_t>());
    }
  }
  return notices;
}

}  // namespace palms::store
