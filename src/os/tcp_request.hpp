// Sends some bytes to a TCP port, and reads the first line of the answer. Nothing here blocks.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "os/loop.hpp"

namespace palms::os {

class TcpRequest {
 public:
  // Gets an empty line when there is no connection or no answer. It may destroy the request.
  using OnLine = std::function<void(const std::string& line)>;

  // `address` is numeric. `on_line` comes from the loop, once the other side has closed or at the
  // limit.
  TcpRequest(Loop& loop, const std::string& address, std::uint16_t port, std::string bytes,
             Millis limit, OnLine on_line);
  TcpRequest(const TcpRequest&) = delete;
  TcpRequest& operator=(const TcpRequest&) = delete;
  ~TcpRequest();

 private:
  struct Handle;

  Handle* handle_;  // freed by the loop once closed
};

}  // namespace palms::os
