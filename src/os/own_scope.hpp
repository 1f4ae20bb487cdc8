// Takes this process and its descendants out of their starter's systemd scope, into a new one.
// systemd ends a scope whole: when memory runs short, or when its terminal or editor closes.
//
// It asks the user's systemd, and never waits for it. It does nothing without one, nor in a
// service, a login session or a scope with limits, which someone has chosen for all that is in it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "os/dbus.hpp"
#include "os/loop.hpp"
#include "os/process.hpp"

namespace palms::os {

class OwnScope {
 public:
  // `name` has only letters, digits and dashes.
  OwnScope(Loop& loop, const std::string& name);

 private:
  void find_scope();
  void read_property(std::string_view name, std::function<void(const std::string&)> then);
  void check_limits(std::size_t next);
  void make_scope(const std::string& slice);
  void find_left_behind();
  void move_next();

  Timer pause_;
  std::string unit_;
  std::optional<dbus::Connection> bus_;
  std::string old_scope_;  // its path on the bus
  std::string old_groups_;
  std::vector<ProcessId> to_move_;
  std::set<ProcessId> moved_;
  int rounds_ = 0;
};

}  // namespace palms::os
