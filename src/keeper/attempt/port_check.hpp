// Tells whether a port is served by this run, and not by some other process that happens to have
// it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "keeper/run_context.hpp"
#include "task/contract.hpp"

namespace palms::keeper {

class PortCheck {
 public:
  PortCheck(const RunContext& run, const task::Contract& contract, std::uint16_t port);

  // Whoever has the port now is a stranger, whatever it looks like.
  void before_start();
  // Whether the port accepts a connection, and is the run's.
  bool serves();
  // The same for a port that has served. Where it can, it spares the server a connection.
  bool still_serves();

  // Names the stranger that has the port; else empty.
  const std::string& taken() const { return taken_; }
  // Why it does not serve, with the ports that the run has in its place.
  std::string trouble() const;
  // Whether waiting is unlikely to help: a stranger has the port, or the run has only others.
  bool is_blocked() const;

 private:
  bool is_published(const std::optional<os::Process>& holder, bool tree_is_known) const;
  void note_stranger(const std::optional<os::Process>& holder, std::string_view when);

  const runner::Runner& runner_;
  const store::Home& home_;
  std::uint16_t port_;
  bool uses_engine_;
  bool held_by_tree_ = false;
  std::optional<os::ProcessId> stranger_;
  std::string taken_;
};

}  // namespace palms::keeper
