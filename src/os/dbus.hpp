// As much of D-Bus as it takes to call methods, one at a time. For use inside os/.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "os/stream.hpp"

namespace palms::os::dbus {

// Values as the bus carries them, each at a multiple of its size.
class Writer {
 public:
  Writer& number(std::uint32_t value);  // or a boolean
  Writer& text(std::string_view value);
  Writer& signature(std::string_view value);  // it also opens a variant
  Writer& structure();
  Writer& numbers(std::uint32_t only);  // an array of one
  Writer& structures(const std::function<void()>& write_all);
  Writer& byte(std::uint8_t value);

  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

struct Call {
  std::string_view destination;
  std::string path;
  std::string_view interface;
  std::string_view method;
  std::string_view signature;
  Writer arguments;
};

// The body of a reply that holds one text, or a variant of one.
std::string text_in(std::string_view body, bool in_variant);

class Connection {
 public:
  // Gets the reply's body, or nothing for an error. It never comes from a bus that has gone.
  using OnReply = std::function<void(const std::optional<std::string>&)>;

  Connection(Loop& loop, File socket);

  // Only once the call before it has its reply.
  void call(const Call& call, OnReply on_reply);

 private:
  void take_replies();

  Stream stream_;
  std::string received_;
  bool admitted_ = false;
  std::uint32_t serial_ = 0;
  OnReply on_reply_;
};

}  // namespace palms::os::dbus
