#include "runner/local/tree_killer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "runner/local/hang_report.hpp"

namespace palms::runner {
namespace {

// Enough for a process that has just forked to become the program that it will be listed, or
// spared, as.
constexpr Millis settle_time{100};
constexpr Millis force_interval{50};
// A killed process may need seconds to give back its memory, and for ever in a hung system call.
constexpr Millis longest_force{10000};
constexpr int most_scans = 1000;
constexpr std::size_t most_listed_leftovers = 20;

}  // namespace

TreeKiller::TreeKiller(os::Loop& loop, os::ProcessTree& tree, const task::Contract& contract,
                       ProcessClassifier classifier, Handlers handlers)
    : tree_(tree),
      contract_(contract),
      classifier_(std::move(classifier)),
      handlers_(std::move(handlers)),
      loop_(loop),
      timer_(loop) {}

void TreeKiller::set_child(os::ProcessId child, std::uint64_t input_pipe) {
  child_ = child;
  filters_ = FilterWatch(input_pipe);
}

// A scan misses a process whose parent forks it and exits as the scan passes. That parent is then
// waiting to be collected, so "nothing is left" stands only when no exit is.
ClassifiedProcesses TreeKiller::classify() {
  for (int scan = 1;; ++scan) {
    auto found = classifier_.take(tree_.members(), child_);
    if (!exited_ || !found.own.empty() || scan == most_scans || !tree_.collect()) return found;
  }
}

void TreeKiller::prepare_stop(StopManner manner) {
  manner_ = manner;
  stopping_ = true;
  begin_grace();
  stage_ = Stage::Preparing;
  if (manner != StopManner::Forced) return;
  for (const auto& process : own_processes()) os::send_signal(process.id, "SIGKILL");
}

void TreeKiller::stop() {
  if (stage_ != Stage::Preparing) return;  // the grace period has run out
  stage_ = Stage::Polite;
  const auto found = classify();
  for (const auto& process : found.own) stopped_names_.push_back(process.name);
  if (manner_ != StopManner::AfterTraceback || !ask_for_tracebacks(found)) signal_politely(found);
  look_again();
}

// The others get the polite stop now, but for the filters that a traceback has to pass. Returns
// false, having signalled nothing, when no process can give one.
bool TreeKiller::ask_for_tracebacks(const ClassifiedProcesses& found) {
  const auto can_tell = [](const os::Process& process) {
    return !traceback_signal_of(process).empty();
  };
  if (contract_.stop_signal != "SIGTERM" || std::ranges::none_of(found.own, can_tell)) return false;
  const auto filters = filters_.sort(found.own).filters;
  for (const auto& process : found.own) {
    mark(process);
    if (const auto signal = traceback_signal_of(process); !signal.empty()) {
      os::send_signal(process.id, signal);
    } else if (std::ranges::count(filters, process.id, &os::Process::id) == 0) {
      os::ask_to_end({process.id}, contract_.stop_signal);
    }
  }
  traceback_timer_.start(contract_.exit_criteria.stop_grace / 2, [this] {
    if (stage_ == Stage::Polite) signal_politely(classify());
  });
  return true;
}

void TreeKiller::after_exit(bool settle) {
  exited_ = true;
  if (stage_ == Stage::Stuck) stage_ = Stage::Forcing;
  if (stage_ == Stage::Idle) {
    if (!settle) return end_leftovers();
    stage_ = Stage::Settling;
    timer_.start(settle_time, [this] { drain(); });
  }
  look_again();
}

void TreeKiller::look_again() {
  if (stage_ == Stage::Forcing) return force();
  if (stage_ == Stage::Done && keeps_) {
    const auto kept = classify().own;
    keeps_ = !kept.empty();
    return handlers_.on_kept(kept);
  }
  if (!exited_ || stage_ == Stage::Done || stage_ == Stage::Preparing) return;
  const auto found = classify();
  if (found.own.empty()) return finish(found);
  if (stage_ == Stage::Polite) signal_orphans(found);
}

// A filter ends by itself once its writers have. So the other leftovers are ended first.
void TreeKiller::drain() {
  const auto found = classify();
  const auto [filters, others] = filters_.sort(found.own);
  const bool keep = contract_.leftovers == task::Leftovers::Keep;
  if (filters.empty() || !may_drain_ || (keep && !others.empty())) return end_leftovers();
  if (std::exchange(stage_, Stage::Draining) != Stage::Draining && !others.empty()) {
    handlers_.before_ending_leftovers();
    std::vector<os::ProcessId> ids;
    for (const auto& process : others) {
      mark(process);
      ids.push_back(process.id);
    }
    os::ask_to_end(ids, contract_.stop_signal);
    give_up_at_ = loop_.now() + contract_.exit_criteria.stop_grace;
  }
  if (loop_.now() >= give_up_at_) {
    for (const auto& process : others) {
      mark(process);
      os::send_signal(process.id, "SIGKILL");
    }
  }
  if (filters_.still_work(filters, loop_.now()))
    return timer_.start(settle_time, [this] { drain(); });
  if (!keep) {
    cut_off_ = fmt::format(
        "a filter had not finished and was ended, so what it wrote may be incomplete: {}",
        classifier_.describe(filters.front(), true).command);
  }
  end_leftovers();
}

void TreeKiller::stop_draining() {
  may_drain_ = false;
  if (stage_ == Stage::Draining) end_leftovers();
}

void TreeKiller::end_kept(StopManner manner) {
  if (!keeps_) return;
  if (manner != StopManner::Forced) return signal_politely(classify());
  for (const auto& process : own_processes()) os::send_signal(process.id, "SIGKILL");
}

void TreeKiller::end_leftovers() {
  const auto found = classify();
  if (found.own.empty() || contract_.leftovers == task::Leftovers::Keep) return finish(found);
  handlers_.before_ending_leftovers();
  begin_grace();
  signal_politely(found);
}

void TreeKiller::begin_grace() {
  stage_ = Stage::Polite;
  timer_.start(contract_.exit_criteria.stop_grace, [this] {
    stage_ = Stage::Forcing;
    give_up_at_ = loop_.now() + longest_force;
    force();
  });
}

// Parents go first, so that a shell does not go on to its next command when a child ends.
void TreeKiller::signal_politely(const ClassifiedProcesses& found) {
  const auto in_group = [&](const os::Process& process) { return process.group == child_.pid; };
  const bool as_group = std::ranges::none_of(found.spared, in_group) &&
                        tree_.signal_group(child_, contract_.stop_signal);
  if (as_group) tree_.signal_group(child_, "SIGCONT");
  std::vector<os::ProcessId> others;
  for (const auto& process : found.own) {
    mark(process);
    if (!as_group || !in_group(process)) others.push_back(process.id);
  }
  os::ask_to_end(others, contract_.stop_signal);
}

// A new process under a signalled parent may be that parent's clean-up, and has the grace period.
// One with no parent left was forked as the signal went round, and has not heard it.
void TreeKiller::signal_orphans(const ClassifiedProcesses& found) {
  std::set<std::int64_t> heard;
  std::vector<os::ProcessId> orphans;
  for (const auto& process : found.own) {
    if (classifier_.was_signalled(process.id) || heard.contains(process.parent)) {
      heard.insert(process.id.pid);
    } else {
      mark(process);
      orphans.push_back(process.id);
    }
  }
  os::ask_to_end(orphans, contract_.stop_signal);
}

// What a stop ends did not outlive the command, so it is no leftover.
void TreeKiller::mark(const os::Process& process) {
  if (classifier_.mark_signalled(process.id) && !stopping_) {
    ++killed_leftovers_;
    list(classifier_.describe(process, true));
  }
}

void TreeKiller::force() {
  tree_.freeze([this] {
    auto own = own_processes();
    for (const auto& process : own) mark(process);
    return own;
  });
  const auto found = classify();
  if (exited_ && found.own.empty()) return finish(found);
  std::size_t denied = 0;
  for (const auto& process : found.own) {
    mark(process);
    if (os::send_signal(process.id, "SIGKILL") == os::Delivery::Denied) ++denied;
  }
  if (denied > 0 && denied == found.own.size()) return give_up(found, "it belongs to another user");
  if (loop_.now() >= give_up_at_) return give_up(found, "it did not end on SIGKILL");
  timer_.start(force_interval, [this] { force(); });
}

void TreeKiller::give_up(const ClassifiedProcesses& found, std::string_view why) {
  timer_.stop();
  warnings_.clear();
  if (!found.own.empty()) {
    warnings_.push_back(fmt::format("{} could not be ended, such as pid {}: {}",
                                    count_of(found.own.size(), "process", "processes"),
                                    found.own.front().id.pid, why));
  }
  if (exited_) return finish(found);
  stage_ = Stage::Stuck;
  handlers_.on_stuck();
}

void TreeKiller::finish(const ClassifiedProcesses& found) {
  timer_.stop();
  stage_ = Stage::Done;
  if (found.own.empty()) warnings_.clear();
  for (const auto& process : found.own) {
    if (!stopping_ && classifier_.was_signalled(process.id)) --killed_leftovers_;
    std::erase_if(leftovers_, [&](const task::Leftover& old) { return old.pid == process.id.pid; });
    list(classifier_.describe(process, false));
  }
  for (const auto& kept : found.kept) list(kept);
  if (!cut_off_.empty()) warnings_.push_back(cut_off_);
  keeps_ = !found.own.empty();
  handlers_.on_kept(found.own);
  handlers_.on_gone();
}

// What still runs matters more than what was killed, so it has room of its own.
void TreeKiller::list(task::Leftover leftover) {
  const auto alike = std::ranges::count(leftovers_, leftover.killed, &task::Leftover::killed);
  if (std::cmp_less(alike, most_listed_leftovers)) leftovers_.push_back(std::move(leftover));
}

}  // namespace palms::runner
