// A small kernel with the rules of macOS: orphans go to pid 1, a child that has ended stays listed
// until it is waited for, and a pid is used again once no process and no session has it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "os/tree_tracker.hpp"

namespace palms::os {

class FakeProcessTable final : public ProcessTable {
 public:
  using Pid = std::int64_t;
  static constexpr Pid launcher = 1;

  struct Entry {
    Row row;
    std::string variable;
    bool hidden = false;  // its environment, as that of a system program
    bool suspended = false;
  };

  FakeProcessTable() {
    entries[launcher].row = {{.id = {launcher, 1}, .session = launcher, .name = "launchd"}, 1};
  }

  // The lowest free pid, so that pids are used again as early as can be.
  Pid fork(Pid parent) {
    Pid pid = 100;
    while (std::ranges::any_of(entries, [&](const auto& entry) {
      return entry.first == pid || entry.second.row.process.session == pid;
    })) {
      ++pid;
    }
    auto& row = (entries[pid] = entries.at(parent)).row;
    row.parent_serial = std::exchange(row.serial, ++clock_);
    row.process.id = {pid, clock_};
    row.process.parent = parent;
    return pid;
  }

  Pid fork_into_new_session(Pid parent) {
    const auto pid = fork(parent);
    process(pid).session = process(pid).group = pid;
    return pid;
  }

  // It stays listed until `wait_for`.
  void end(Pid pid) {
    entries.at(pid).row.ended = true;
    for (auto& [other, entry] : entries) {
      if (entry.row.process.parent == pid) entry.row.process.parent = launcher;
    }
  }

  void wait_for(Pid pid) { entries.erase(pid); }

  void vanish(Pid pid) {
    end(pid);
    wait_for(pid);
  }

  Process& process(Pid pid) { return entries.at(pid).row.process; }

  std::vector<Row> rows() override { return hides_list ? std::vector<Row>() : all_rows(); }

  std::vector<Row> rows_numbered(Pid number) override {
    auto listed = all_rows();
    std::erase_if(listed, [&](const Row& row) {
      return row.process.id.pid != number && row.process.group != number;
    });
    return listed;
  }

  std::vector<Pid> children_of(Pid parent) override {
    std::vector<Pid> children;
    for (const auto& [pid, entry] : entries) {
      if (!hides_children && entry.row.process.parent == parent) children.push_back(pid);
    }
    return children;
  }

  std::vector<Row> all_rows() {
    std::vector<Row> listed;
    for (const auto& [pid, entry] : entries) {
      auto& row = listed.emplace_back(entry.row);
      if (row.ended) row.process.session = 0;
      if (!tells_serials) row.serial = row.parent_serial = 0;
    }
    if (const auto meddle = std::exchange(during_next_listing, nullptr)) meddle(listed);
    return listed;
  }

  bool has_variable(ProcessId id, std::string_view setting) override {
    const auto& entry = entries.at(id.pid);
    return !entry.hidden && entry.variable == setting;
  }

  void watch(ProcessId id) override { watched.insert(id); }

  void signal(ProcessId id, std::string_view name) override {
    if (const auto meddle = std::exchange(before_next_signal, nullptr)) meddle();
    if (entries.contains(id.pid)) entries.at(id.pid).suspended = name == "SIGSTOP";
  }

  std::map<Pid, Entry> entries;
  std::set<ProcessId> watched;
  bool tells_serials = true;
  bool hides_list = false;
  bool hides_children = false;
  std::function<void(std::vector<Row>&)> during_next_listing;
  std::function<void()> before_next_signal;

 private:
  std::uint64_t clock_ = 1;
};

}  // namespace palms::os
