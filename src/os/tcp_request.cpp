#include "os/tcp_request.hpp"

#include <array>
#include <optional>
#include <utility>

#include "os/uv_handle.hpp"

namespace palms::os {
namespace {

constexpr std::size_t longest_first_line = 1024;
// Hanging up in the middle of an answer makes many servers print an error.
constexpr Millis longest_rest_of_answer{100};

}  // namespace

struct TcpRequest::Handle {
  uv_tcp_t uv;
  uv_connect_t connecting;
  uv_write_t writing;
  std::string bytes;
  std::string answer;
  std::array<char, 16384> buffer;
  OnLine on_line;
  std::optional<Timer> limit;  // empty once the request is destroyed

  uv_stream_t* stream() { return reinterpret_cast<uv_stream_t*>(&uv); }

  void end_after(Millis delay) {
    if (!limit || !on_line) return;
    limit->start(delay, [this] {
      std::exchange(on_line, nullptr)(answer.substr(0, answer.find_first_of("\r\n")));
    });
  }

  void on_connected(int status) {
    if (status < 0 || !limit) return end_after(Millis(0));
    const auto piece = uv_buf_init(bytes.data(), static_cast<unsigned>(bytes.size()));
    uv_write(&writing, stream(), &piece, 1, [](uv_write_t*, int) {});
    uv_read_start(
        stream(),
        [](uv_handle_t* handle, std::size_t, uv_buf_t* room) {
          auto& space = static_cast<Handle*>(handle->data)->buffer;
          *room = uv_buf_init(space.data(), static_cast<unsigned>(space.size()));
        },
        [](uv_stream_t* source, ssize_t count, const uv_buf_t*) {
          static_cast<Handle*>(source->data)->on_read(count);
        });
  }

  void on_read(ssize_t count) {
    if (count < 0) {
      uv_read_stop(stream());
      return end_after(Millis(0));
    }
    const auto has_line = [&] {
      return answer.find('\n') != std::string::npos || answer.size() > longest_first_line;
    };
    if (has_line()) return;
    answer.append(buffer.data(), static_cast<std::size_t>(count));
    if (has_line()) end_after(longest_rest_of_answer);
  }
};

TcpRequest::TcpRequest(Loop& loop, const std::string& address, std::uint16_t port,
                       std::string bytes, Millis limit, OnLine on_line)
    : handle_(new Handle{.bytes = std::move(bytes), .on_line = std::move(on_line)}) {
  require(uv_tcp_init(loop.native(), &handle_->uv));
  handle_->uv.data = handle_->connecting.data = handle_;
  handle_->limit.emplace(loop);
  sockaddr_storage target{};
  const bool known =
      uv_ip4_addr(address.c_str(), port, reinterpret_cast<sockaddr_in*>(&target)) == 0 ||
      uv_ip6_addr(address.c_str(), port, reinterpret_cast<sockaddr_in6*>(&target)) == 0;
  const auto on_connect = [](uv_connect_t* request, int status) {
    static_cast<Handle*>(request->data)->on_connected(status);
  };
  const bool begun =
      known && uv_tcp_connect(&handle_->connecting, &handle_->uv,
                              reinterpret_cast<const sockaddr*>(&target), on_connect) == 0;
  handle_->end_after(begun ? limit : Millis(0));
}

TcpRequest::~TcpRequest() {
  handle_->limit.reset();
  close_and_free(handle_);
}

}  // namespace palms::os
