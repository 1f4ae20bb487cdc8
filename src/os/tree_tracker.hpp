// Follows a process's descendants on a system that hands orphans to its first process. It may lose
// one that cuts every tie between two scans, and it never claims a stranger. For use inside os/.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "os/process.hpp"

namespace palms::os {

class ProcessTable {
 public:
  struct Row {
    Process process;
    // Numbers that are never used twice, or 0. The parent's outlasts that parent.
    std::uint64_t serial = 0;
    std::uint64_t parent_serial = 0;
    bool ended = false;  // but still listed, until it is waited for
    bool debugged = false;
  };

  virtual ~ProcessTable() = default;

  // None when a sandbox hides the list.
  virtual std::vector<Row> rows() = 0;
  // What such a sandbox still tells: the process with that pid, and the group with that number.
  virtual std::vector<Row> rows_numbered(std::int64_t number) = 0;
  // Likewise. None where that is hidden too.
  virtual std::vector<std::int64_t> children_of(std::int64_t pid) = 0;
  // False also when the system hides that process's environment.
  virtual bool has_variable(ProcessId id, std::string_view setting) = 0;
  // Asks to be told of that process's forks and of its end, so that a scan can follow each.
  virtual void watch(ProcessId id) = 0;
  virtual void signal(ProcessId id, std::string_view name) = 0;
};

class TreeTracker {
 public:
  // `self` is the process whose descendants are followed.
  TreeTracker(ProcessTable& table, Process self);

  // A child that has not yet forked. `mark` is a "NAME=value" of its environment, or empty.
  void add_child(ProcessId child, std::string mark);
  // Once a child has been waited for, its pid no longer proves whose session that number names.
  void release_child(ProcessId child);
  // Those not yet released that the last scan did not find alive.
  std::vector<ProcessId> ended_children() const;

  // Scans until a scan finds no news, or a few times if the tree keeps changing.
  void refresh();

  // Refreshes, and lists each parent before its children.
  std::vector<Process> members();

  // Suspends those that `choose` names, and asks again until it names no new one: then none of
  // them can fork any more.
  void freeze(const std::function<std::vector<Process>()>& choose);

 private:
  struct Member {
    ProcessTable::Row row;
    // The copies of this program that it descends from, the nearest last.
    std::vector<ProcessId> guardians;
  };
  using Members = std::map<ProcessId, Member>;
  class Scan;

  std::vector<ProcessTable::Row> read_rows();
  bool scan();
  bool bears_mark(ProcessId id);
  bool is_guardian(const Member& member) const;

  ProcessTable& table_;
  Process self_;
  std::set<ProcessId> children_;
  std::set<std::string> marks_;
  std::uint64_t first_start_ = UINT64_MAX;
  Members members_;
  Members departed_;  // in the last scan, which may have missed their last children
  std::set<ProcessId> unmarked_;
};

}  // namespace palms::os
