#include "os/dbus.hpp"

#include <utility>

namespace palms::os::dbus {
namespace {

constexpr std::size_t fixed_header_bytes = 16;
enum MessageType : std::uint8_t { MethodCall = 1, MethodReturn = 2, ErrorReturn = 3 };
enum Field : std::uint8_t { Path = 1, Interface = 2, Member = 3, Destination = 6, Signature = 8 };

std::size_t aligned(std::size_t size, std::size_t unit) {
  return (size + unit - 1) / unit * unit;
}

std::size_t number_at(std::string_view bytes, std::size_t at) {
  std::size_t value = 0;
  for (std::size_t place = 0; place < 4 && at + place < bytes.size(); ++place)
    value |= std::size_t{static_cast<unsigned char>(bytes[at + place])} << (8 * place);
  return value;
}

std::string message_for(const Call& call, std::uint32_t serial) {
  constexpr std::uint8_t starts_no_service = 2;
  constexpr std::uint8_t version = 1;
  const auto& body = call.arguments.bytes();
  Writer header;
  header.byte('l').byte(MethodCall).byte(starts_no_service).byte(version);
  header.number(static_cast<std::uint32_t>(body.size())).number(serial).structures([&] {
    header.structure().byte(Path).signature("o").text(call.path);
    header.structure().byte(Interface).signature("s").text(call.interface);
    header.structure().byte(Member).signature("s").text(call.method);
    header.structure().byte(Destination).signature("s").text(call.destination);
    header.structure().byte(Signature).signature("g").signature(call.signature);
  });
  return header.structure().bytes() + body;
}

}  // namespace

Writer& Writer::byte(std::uint8_t value) {
  bytes_ += static_cast<char>(value);
  return *this;
}

Writer& Writer::number(std::uint32_t value) {
  bytes_.resize(aligned(bytes_.size(), 4));
  for (int shift = 0; shift < 32; shift += 8) byte(static_cast<std::uint8_t>(value >> shift));
  return *this;
}

Writer& Writer::text(std::string_view value) {
  number(static_cast<std::uint32_t>(value.size())).bytes_ += value;
  return byte(0);
}

Writer& Writer::signature(std::string_view value) {
  byte(static_cast<std::uint8_t>(value.size())).bytes_ += value;
  return byte(0);
}

Writer& Writer::structure() {
  bytes_.resize(aligned(bytes_.size(), 8));
  return *this;
}

Writer& Writer::numbers(std::uint32_t only) {
  return number(sizeof only).number(only);
}

// An array's length leaves out the padding before its first item.
Writer& Writer::structures(const std::function<void()>& write_all) {
  const auto length_at = number(0).bytes_.size() - 4;
  const auto start = structure().bytes_.size();
  write_all();
  bytes_.replace(length_at, 4,
                 Writer().number(static_cast<std::uint32_t>(bytes_.size() - start)).bytes_);
  return *this;
}

std::string text_in(std::string_view body, bool in_variant) {
  const std::size_t start = in_variant ? 8 : 4;
  return body.size() < start ? "" : std::string(body.substr(start, number_at(body, start - 4)));
}

// The bus learns the user from the socket.
Connection::Connection(Loop& loop, File socket) : stream_(loop, std::move(socket)) {
  stream_.write(std::string(1, '\0') + "AUTH EXTERNAL\r\nDATA\r\nBEGIN\r\n");
  stream_.read(
      [this](std::string_view bytes) {
        received_ += bytes;
        take_replies();
      },
      [] {});
}

void Connection::call(const Call& call, OnReply on_reply) {
  on_reply_ = std::move(on_reply);
  stream_.write(message_for(call, ++serial_));
}

void Connection::take_replies() {
  if (!admitted_) {
    const auto end = received_.find("\r\n", received_.find("OK "));
    if (end == std::string::npos) return;
    received_.erase(0, end + 2);
    admitted_ = true;
  }
  while (received_.size() >= fixed_header_bytes && received_.front() == 'l') {
    const auto start = aligned(fixed_header_bytes + number_at(received_, 12), 8);
    const auto size = number_at(received_, 4);
    if (received_.size() < start + size) return;
    const auto type = static_cast<std::uint8_t>(received_[1]);
    const auto body = received_.substr(start, size);
    received_.erase(0, start + size);
    if (on_reply_ && (type == MethodReturn || type == ErrorReturn))
      std::exchange(on_reply_, nullptr)(type == MethodReturn ? std::optional(body) : std::nullopt);
  }
}

}  // namespace palms::os::dbus
