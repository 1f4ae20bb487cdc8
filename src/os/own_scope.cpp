#include "os/own_scope.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "os/endpoint.hpp"
#include "os/fs.hpp"
#include "os/system.hpp"

namespace palms::os {
namespace {

constexpr std::string_view systemd = "org.freedesktop.systemd1";
constexpr std::array<std::string_view, 3> scope_limits{"MemoryMax", "MemoryHigh",
                                                       "CPUQuotaPerSecUSec"};
constexpr std::string_view unlimited = "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF";
constexpr Millis pause_between_moves{200};
constexpr int most_moving_rounds = 25;

dbus::Call manager_call(std::string_view method, std::string_view signature) {
  return {systemd, "/org/freedesktop/systemd1", "org.freedesktop.systemd1.Manager", method,
          signature};
}

std::string control_groups_of(ProcessId id) {
  return read_file(fmt::format("/proc/{}/cgroup", id.pid), std::size_t{64} << 10).value_or("");
}

std::uint32_t bus_pid(ProcessId id) {
  return static_cast<std::uint32_t>(id.pid);
}

}  // namespace

OwnScope::OwnScope(Loop& loop, const std::string& name) : pause_(loop), unit_(name + ".scope") {
  const auto folder = variable("XDG_RUNTIME_DIR");
  if (folder.empty()) return;
  auto socket = connect_socket(folder, "bus");
  if (!socket) return;
  old_groups_ = control_groups_of(own_process().id);
  constexpr std::string_view bus = "org.freedesktop.DBus";
  bus_.emplace(loop, std::move(*socket))
      .call({bus, "/org/freedesktop/DBus", bus, "Hello"}, [this](const auto&) { find_scope(); });
}

// A login session is no unit of the user's systemd, and gives an error.
void OwnScope::find_scope() {
  auto call = manager_call("GetUnitByPID", "u");
  call.arguments.number(bus_pid(own_process().id));
  bus_->call(call, [this](const auto& reply) {
    old_scope_ = dbus::text_in(reply.value_or(""), false);
    if (old_scope_.ends_with("_2escope")) check_limits(0);
  });
}

void OwnScope::read_property(std::string_view name, std::function<void(const std::string&)> then) {
  dbus::Call call{systemd, old_scope_, "org.freedesktop.DBus.Properties", "Get", "ss"};
  call.arguments.text("org.freedesktop.systemd1.Scope").text(name);
  bus_->call(call, [next = std::move(then)](const auto& reply) {
    if (reply) next(*reply);
  });
}

// The limits of its slice go on to hold, since the new scope is made there too.
void OwnScope::check_limits(std::size_t next) {
  if (next == scope_limits.size()) {
    return read_property("Slice",
                         [this](const auto& value) { make_scope(dbus::text_in(value, true)); });
  }
  read_property(scope_limits.at(next), [this, next](const auto& value) {
    if (value.ends_with(unlimited)) check_limits(next + 1);
  });
}

// With this process alone, since a pid that has gone would fail the call. Others can be added only
// to a delegated scope.
void OwnScope::make_scope(const std::string& slice) {
  auto call = manager_call("StartTransientUnit", "ssa(sv)a(sa(sv))");
  auto& out = call.arguments;
  out.text(unit_).text("fail").structures([&] {
    out.structure().text("PIDs").signature("au").numbers(bus_pid(own_process().id));
    out.structure().text("Slice").signature("s").text(slice);
    out.structure().text("Delegate").signature("b").number(1);
    out.structure().text("CollectMode").signature("s").text("inactive-or-failed");
  });
  out.structures([] {});
  bus_->call(call, [this](const auto& reply) {
    if (reply) move_next();
  });
}

// Each round finds those that were forked during the one before.
void OwnScope::find_left_behind() {
  for (const auto& process : descendants_of({own_process().id.pid}, all_processes())) {
    if (!moved_.contains(process.id) && control_groups_of(process.id) == old_groups_)
      to_move_.push_back(process.id);
  }
  if (to_move_.empty()) return bus_.reset();
  move_next();
}

void OwnScope::move_next() {
  while (!to_move_.empty() && !is_running(to_move_.back())) to_move_.pop_back();
  if (to_move_.empty()) {
    if (++rounds_ <= most_moving_rounds)
      pause_.start(pause_between_moves, [this] { find_left_behind(); });
    return;
  }
  auto call = manager_call("AttachProcessesToUnit", "ssau");
  call.arguments.text(unit_).text("").numbers(bus_pid(to_move_.back()));
  bus_->call(call, [this](const auto& reply) {
    if (reply) moved_.insert(to_move_.back());
    to_move_.pop_back();
    move_next();
  });
}

}  // namespace palms::os
