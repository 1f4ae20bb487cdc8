#include "guard/journal/verdict.hpp"

#include <algorithm>

namespace palms::guard {
namespace {

constexpr Millis longest_reaction{3000};
constexpr Millis shortest_quiet{100};
constexpr Millis longest_burst{2000};
constexpr Millis recent_past{1000};
constexpr std::uint64_t stray_bytes = 64;  // such as an event loop's wake-ups
constexpr std::uint64_t much_output = std::uint64_t{256} << 10;
constexpr std::size_t most_intervals_of_a_write = 3;

// Content that somebody has had before is what an undo gives, so only the exact count proves a run.
Verdict weigh_known_content(const Evidence& evidence) {
  if (evidence.newer_run >= evidence.older_run || evidence.content.keeps_words)
    return Verdict::Meant;
  if (evidence.older_run == Activity::Exact) return Verdict::Stale;
  const bool explained =
      evidence.in_git || evidence.during_shell_call || evidence.newer_run != Activity::None;
  return evidence.older_run == Activity::Burst && !explained ? Verdict::Doubtful : Verdict::Meant;
}

// The edit's lines hold other words, which says nothing of whether the writer saw them.
Verdict weigh_replacement(const Evidence& evidence) {
  const auto run = evidence.older_run;
  if (evidence.newer_run == run || (evidence.during_shell_call && run != Activity::Exact))
    return run == Activity::Steady ? Verdict::Meant : Verdict::Doubtful;
  if (run == Activity::Steady) return evidence.by_agent ? Verdict::Doubtful : Verdict::Meant;
  // A person who changes their own line again need not read the file either.
  if (!evidence.by_agent && run != Activity::Exact) return Verdict::Doubtful;
  return evidence.unread ? Verdict::Stale : Verdict::Overwritten;
}

// The old text with changes of the writer's own: a stale copy, or an undo and a change in one save.
Verdict weigh_old_text(const Evidence& evidence) {
  const auto run = evidence.older_run;
  const bool contested = evidence.newer_run == run;
  if (run == Activity::Steady) {
    if (contested || evidence.during_shell_call)
      return evidence.unread ? Verdict::Doubtful : Verdict::Meant;
    if (!evidence.by_agent) return Verdict::Doubtful;
    return evidence.unread && evidence.content.own == Comparison::Change::Words ? Verdict::Stale
                                                                                : Verdict::Doubtful;
  }
  if (contested) return Verdict::Doubtful;
  const bool explained =
      evidence.content.keeps_words || (evidence.during_shell_call && run != Activity::Exact);
  return explained && !evidence.unread ? Verdict::Doubtful : Verdict::Stale;
}

}  // namespace

std::optional<Activity> activity_during(const store::WriteCounts& counts, const FileWrite& write,
                                        std::uint64_t overhead) {
  const auto first_from = [&](WallTime time) {
    const auto is_late = [&](const store::WriteCount& count) { return count.at >= time; };
    return static_cast<std::size_t>(std::ranges::find_if(counts, is_late) - counts.begin());
  };
  if (counts.empty() || counts.back().at < write.from) return std::nullopt;
  auto begin = first_from(write.from);
  if (begin == 0 && counts.front().bytes > 0) return std::nullopt;
  begin -= std::min<std::size_t>(begin, 1);
  // A count of the same millisecond may have been taken just before the write.
  const auto end = std::clamp(first_from(write.to + Millis(1)), begin, counts.size() - 1);
  const auto bytes = [&](std::size_t from, std::size_t to) {
    return counts[to].bytes - counts[from].bytes;
  };
  const auto enough = std::max<std::uint64_t>(write.size - (write.size / 4), 1);
  // A large file may have been counted in parts.
  while (begin > 0 && end - begin < most_intervals_of_a_write && bytes(begin, end) < write.size &&
         bytes(begin, end) >= stray_bytes + overhead && bytes(begin - 1, end) > bytes(begin, end)) {
    --begin;
  }
  const auto written = bytes(begin, end);
  if (written < enough) return Activity::None;

  // A tool that was quiet after the edit may have begun with other files.
  auto burst = begin;
  while (burst > 0 && (bytes(burst - 1, burst) >= stray_bytes ||
                       counts[burst].at - counts[burst - 1].at < shortest_quiet)) {
    --burst;
  }
  if (burst == 0 || counts[burst].at <= write.previous ||
      counts[burst].at + longest_burst < write.from)
    burst = begin;

  std::uint64_t before = 0;      // at any time
  std::uint64_t since_edit = 0;  // only after the previous write
  std::size_t busy_intervals = 0;
  for (std::size_t at = 0; at < end; ++at) {
    const auto ended = counts[at + 1].at;
    if (at >= begin) {
      busy_intervals += bytes(at, at + 1) >= enough ? 1 : 0;
    } else if (at < burst &&
               (ended + recent_past >= write.from ||
                (ended > write.previous && counts[at].at <= write.previous + longest_reaction))) {
      before += bytes(at, at + 1);
      // The first interval has the run's start in it, whenever that was.
      if (ended > write.previous && at > 0) since_edit += bytes(at, at + 1);
    }
  }
  if (since_edit >= enough || before > (4 * write.size) + much_output ||
      busy_intervals > most_intervals_of_a_write) {
    return Activity::Steady;
  }
  const auto slack = std::min(stray_bytes, write.size / 8) + overhead;
  const auto matches = [&](std::uint64_t size) {
    return written >= size && written <= size + slack;
  };
  // Twice is by way of a temporary file or a pipe.
  if (matches(write.size) || matches(2 * write.size)) return Activity::Exact;
  // So soon after the edit, a burst may be a watcher's answer to it, as it answered other changes.
  const auto past = std::min(first_from(write.other_changes_since), burst);
  const bool soon = write.from < write.previous + longest_reaction && write.previous < write.from;
  return soon && bytes(past, burst) >= enough ? Activity::Steady : Activity::Burst;
}

Verdict weigh(const Evidence& evidence) {
  if (evidence.older_run == Activity::None || evidence.newer_run > evidence.older_run)
    return Verdict::Meant;
  const auto& content = evidence.content;
  const bool known = evidence.in_git || content.own == Comparison::Change::None;
  // What the tool itself undid or replaced is meant, so a run must have left its own changes too.
  if (evidence.during_edit &&
      (known || content.missing == 0 || evidence.older_run == Activity::Steady)) {
    return Verdict::Meant;
  }
  if (evidence.during_edit && !evidence.edit_waited && evidence.older_run != Activity::Exact)
    return Verdict::Doubtful;
  if (known) return weigh_known_content(evidence);
  return content.missing == 0 ? weigh_replacement(evidence) : weigh_old_text(evidence);
}

}  // namespace palms::guard
