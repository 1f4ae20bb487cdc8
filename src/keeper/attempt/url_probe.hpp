// Asks `ready.url` once, if the run itself serves its port.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "keeper/attempt/port_check.hpp"
#include "os/tcp_request.hpp"
#include "task/ready_url.hpp"

namespace palms::keeper {

class UrlProbe {
 public:
  using OnDone = std::function<void(bool passed)>;

  // The contract's `port` is a number by now, if it has one.
  UrlProbe(const RunContext& run, const task::Contract& contract);

  // `on_done` may come from this call.
  void ask(OnDone on_done);
  void cancel();

  PortCheck& port() { return port_; }
  const PortCheck& port() const { return port_; }
  // Why it has not passed.
  std::string trouble() const;

 private:
  void ask_at(std::size_t address, OnDone on_done);

  os::Loop& loop_;
  task::ReadyUrl url_;
  PortCheck port_;
  std::unique_ptr<os::TcpRequest> request_;
  bool port_serves_ = false;
  std::string status_;  // of the latest answer, as "503 Service Unavailable"
};

}  // namespace palms::keeper
