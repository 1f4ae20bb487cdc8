#include "os/tree_tracker.hpp"

#include <algorithm>
#include <utility>

namespace palms::os {
namespace {

constexpr int most_settling_scans = 8;
constexpr int most_freezing_rounds = 100;
constexpr std::int64_t orphans_parent = 1;

}  // namespace

// One reading of the table, and the ties that lead from the members found so far to others.
class TreeTracker::Scan {
 public:
  explicit Scan(TreeTracker& tracker) : tracker_(tracker), rows_(tracker.read_rows()) {
    for (const auto& row : rows_) listed_.insert(row.process.id.pid);
    for (const auto* known : {&tracker.departed_, &tracker.members_}) {
      for (const auto& [id, member] : *known) by_serial_[member.row.serial] = &member;
    }
    // Each child leads a session, and no other can get its number before it is waited for.
    for (const auto& child : tracker.children_) by_session_[child.pid] = &no_guardians_;
  }

  Members find_members() {
    for (const auto& row : rows_) {
      const auto id = row.process.id;
      if (const auto known = tracker_.members_.find(id); known != tracker_.members_.end()) {
        claim(row, known->second.guardians);
      } else if (tracker_.children_.contains(id)) {
        claim(row, {});
      }
    }
    follow_ties();
    for (const auto& row : rows_) {
      if (found_.contains(row.process.id) || !is_marked_orphan(row)) continue;
      claim(row, {});
      follow_ties();
    }
    return std::move(found_);
  }

 private:
  using Row = ProcessTable::Row;

  void claim(const Row& row, std::vector<ProcessId> guardians) {
    const auto* member = &(found_[row.process.id] = {row, std::move(guardians)});
    by_pid_[row.process.id.pid] = member;
    by_serial_[row.serial] = member;
    // A new child is still in this process's session, with strangers, until it has made its own.
    if (row.process.session > orphans_parent && row.process.session != tracker_.self_.session)
      by_session_.try_emplace(row.process.session, member);
  }

  // Parents first: only they tell exactly whom a process descends from.
  void follow_ties() {
    while (claim_all(&Scan::parent_of) || claim_all(&Scan::session_mate_of)) {
    }
  }

  bool claim_all(const Member* (Scan::*relative_of)(const Row&) const) {
    const auto before = found_.size();
    for (const auto& row : rows_) {
      const auto* relative = found_.contains(row.process.id) ? nullptr : (this->*relative_of)(row);
      if (relative == nullptr) continue;
      auto guardians = relative->guardians;
      if (tracker_.is_guardian(*relative)) guardians.push_back(relative->row.process.id);
      claim(row, std::move(guardians));
    }
    return found_.size() > before;
  }

  const Member* parent_of(const Row& row) const {
    const auto maker = by_serial_.find(row.parent_serial);
    if (row.parent_serial != 0 && maker != by_serial_.end()) return maker->second;
    const auto parent = by_pid_.find(row.process.parent);
    if (parent == by_pid_.end()) return nullptr;
    // A debugger becomes the parent of whatever it attaches to.
    const bool made_it =
        !row.debugged && parent->second->row.process.id.started <= row.process.id.started;
    return made_it ? parent->second : nullptr;
  }

  // Nothing can join a session from outside.
  const Member* session_mate_of(const Row& row) const {
    const auto mate = by_session_.find(row.process.session);
    return mate == by_session_.end() ? nullptr : mate->second;
  }

  // An environment also travels to strangers: a server or the system's launcher may start a
  // program with that of its client. Such a one has a stranger for its parent or session leader.
  bool is_marked_orphan(const Row& row) {
    const auto& process = row.process;
    const bool led_by_stranger =
        process.session != process.id.pid && listed_.contains(process.session);
    return !row.ended && process.parent == orphans_parent && !led_by_stranger &&
           process.id.started >= tracker_.first_start_ && tracker_.bears_mark(process.id);
  }

  TreeTracker& tracker_;
  const std::vector<Row> rows_;
  const Member no_guardians_;
  Members found_;
  std::set<std::int64_t> listed_;
  std::map<std::int64_t, const Member*> by_pid_;
  std::map<std::int64_t, const Member*> by_session_;
  std::map<std::uint64_t, const Member*> by_serial_;
};

TreeTracker::TreeTracker(ProcessTable& table, Process self)
    : table_(table), self_(std::move(self)) {}

void TreeTracker::add_child(ProcessId child, std::string mark) {
  children_.insert(child);
  first_start_ = std::min(first_start_, child.started);
  if (!mark.empty()) marks_.insert(std::move(mark));
  scan();
}

void TreeTracker::release_child(ProcessId child) {
  children_.erase(child);
}

std::vector<ProcessId> TreeTracker::ended_children() const {
  std::vector<ProcessId> ended;
  for (const auto& child : children_) {
    const auto member = members_.find(child);
    if (member == members_.end() || member->second.row.ended) ended.push_back(child);
  }
  return ended;
}

// Without the whole list, it asks from each known process on to its group and its children.
std::vector<ProcessTable::Row> TreeTracker::read_rows() {
  auto rows = table_.rows();
  if (!rows.empty()) return rows;
  std::vector<std::int64_t> numbers;
  numbers.reserve(children_.size() + members_.size());
  for (const auto& child : children_) numbers.push_back(child.pid);
  for (const auto& [id, member] : members_) numbers.push_back(id.pid);
  std::set<std::int64_t> asked;
  std::set<std::int64_t> listed;
  while (!numbers.empty()) {
    const auto number = numbers.back();
    numbers.pop_back();
    if (number <= orphans_parent || !asked.insert(number).second) continue;
    for (auto& row : table_.rows_numbered(number)) {
      const auto pid = row.process.id.pid;
      if (!listed.insert(pid).second) continue;
      numbers.insert(numbers.end(), {pid, row.process.group});
      for (const auto child : table_.children_of(pid)) numbers.push_back(child);
      rows.push_back(std::move(row));
    }
  }
  return rows;
}

// A scan is no snapshot. A new member may have forked before it was watched, and one that has
// ended may have forked after the list was made, so either is news.
bool TreeTracker::scan() {
  auto found = Scan(*this).find_members();
  bool news = false;
  for (const auto& [id, member] : found) {
    const auto known = members_.extract(id);
    if (!known && !member.row.ended) table_.watch(id);
    news = news || !known || known.mapped().row.ended != member.row.ended;
  }
  departed_ = std::exchange(members_, std::move(found));
  return news || !departed_.empty();
}

void TreeTracker::refresh() {
  for (int count = 0; count < most_settling_scans && scan(); ++count) {
  }
}

bool TreeTracker::bears_mark(ProcessId id) {
  if (unmarked_.contains(id)) return false;
  const bool marked =
      std::ranges::any_of(marks_, [&](const auto& mark) { return table_.has_variable(id, mark); });
  if (!marked) unmarked_.insert(id);
  return marked;
}

bool TreeTracker::is_guardian(const Member& member) const {
  return !member.row.ended && !self_.name.empty() && member.row.process.name == self_.name;
}

std::vector<Process> TreeTracker::members() {
  unmarked_.clear();  // an environment that was hidden may show after an exec
  refresh();
  std::set<std::int64_t> living;
  for (const auto& [id, member] : members_) {
    if (!member.row.ended) living.insert(id.pid);
  }
  std::vector<Process> all;
  std::vector<std::int64_t> outside;
  for (const auto& [id, member] : members_) {
    if (member.row.ended) continue;
    auto& process = all.emplace_back(member.row.process);
    if (living.contains(process.parent)) continue;
    // An inner run's orphans are listed under its keeper, as where a keeper can adopt them.
    for (const auto& guardian : member.guardians) {
      const auto found = members_.find(guardian);
      if (found != members_.end() && is_guardian(found->second)) process.parent = guardian.pid;
    }
    if (!living.contains(process.parent)) outside.push_back(process.parent);
  }
  return descendants_of(std::move(outside), all);
}

void TreeTracker::freeze(const std::function<std::vector<Process>()>& choose) {
  std::set<ProcessId> frozen;
  std::set<ProcessId> chosen;
  for (int round = 0; round < most_freezing_rounds; ++round) {
    const auto before = frozen.size();
    chosen.clear();
    for (const auto& process : choose()) {
      chosen.insert(process.id);
      if (frozen.insert(process.id).second) table_.signal(process.id, "SIGSTOP");
    }
    if (frozen.size() == before) break;
  }
  // One may have become something to spare just as it was suspended.
  for (const auto& id : frozen) {
    if (!chosen.contains(id)) table_.signal(id, "SIGCONT");
  }
}

}  // namespace palms::os
