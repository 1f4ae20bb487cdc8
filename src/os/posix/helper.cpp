#include "os/helper.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <uv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

#include "os/error.hpp"
#include "os/posix/spawn.hpp"

namespace palms::os {
namespace {

constexpr std::size_t most_helper_error_bytes = 2048;

// A socket, because a write to one can be kept from raising SIGPIPE.
struct HelperStream {
  File ours;
  File theirs;
};

Result<> open_helper_stream(HelperStream& stream) {
  std::array<uv_os_sock_t, 2> ends{};
  const int code = uv_socketpair(SOCK_STREAM, 0, ends.data(), UV_NONBLOCK_PIPE, 0);
  if (code < 0) return uv_failure(code, "make a pipe");
  stream = {File(ends[0]), File(ends[1])};
  return {};
}

void feed_helper(File& stream, std::string_view& input) {
  const auto sent = send(stream.descriptor(), input.data(), input.size(), MSG_NOSIGNAL);
  if (sent > 0) input.remove_prefix(static_cast<std::size_t>(sent));
  if (input.empty() || (sent < 0 && errno != EAGAIN && errno != EINTR)) stream.close();
}

std::string_view drain_helper(File& stream, std::string& buffer) {
  const auto count = stream.read(buffer).value_or(0);
  if (count == 0) stream.close();
  return {buffer.data(), count};
}

tl::unexpected<Error> helper_overran(const HelperOptions& options) {
  return fail(Errc::Internal, fmt::format("took over {}", describe_duration(options.timeout)));
}

Result<> converse(std::array<HelperStream, 3>& streams, const HelperOptions& options,
                  Millis deadline, HelperResult& result) {
  auto input = options.input;
  std::string buffer(std::size_t{64} << 10, '\0');
  while (streams[1].ours || streams[2].ours) {
    const auto left = std::min<Millis>(deadline - os::awake_now(), std::chrono::hours(1));
    if (left <= Millis(0)) return helper_overran(options);
    std::array<pollfd, 3> watched{{{streams[0].ours.descriptor(), POLLOUT, 0},
                                   {streams[1].ours.descriptor(), POLLIN, 0},
                                   {streams[2].ours.descriptor(), POLLIN, 0}}};
    if (poll(watched.data(), watched.size(), static_cast<int>(left.count())) <= 0) continue;
    if (watched[0].revents != 0) feed_helper(streams[0].ours, input);
    if (watched[2].revents != 0) {
      result.errors += drain_helper(streams[2].ours, buffer)
                           .substr(0, most_helper_error_bytes - result.errors.size());
    }
    if (watched[1].revents == 0) continue;
    const auto piece = drain_helper(streams[1].ours, buffer);
    if (options.on_output) {
      options.on_output(piece);
    } else if (result.output.append(piece).size() > options.max_output_bytes) {
      return fail(Errc::BadInput, fmt::format("printed over {} bytes", options.max_output_bytes));
    }
  }
  return {};
}

// It has closed its output, so its exit is nearly always there at the first or second look.
Result<> await_helper(pid_t child, const HelperOptions& options, Millis deadline, int& status) {
  for (Millis pause{1};; pause = std::min(pause * 2, Millis(100))) {
    const auto ended = waitpid(child, &status, WNOHANG);
    if (ended == child) return {};
    if (ended < 0) return fail(Errc::NotFound, "ended unseen");
    if (awake_now() >= deadline) return helper_overran(options);
    pause_for(pause);
  }
}

}  // namespace

Result<HelperResult> run_helper(const std::vector<std::string>& arguments,
                                const Environment& environment, const std::string& folder,
                                const HelperOptions& options) {
  const auto deadline = awake_now() + options.timeout;
  std::array<HelperStream, 3> streams;
  for (auto& stream : streams) PALMS_TRY(open_helper_stream(stream));
  const auto child = spawn(
      {arguments, environment, folder, &streams[0].theirs, &streams[1].theirs, &streams[2].theirs},
      [](pid_t) {});
  if (!child) return fail(child.error());
  for (auto& stream : streams) stream.theirs.close();
  HelperResult result;
  int status = 0;
  const auto done = converse(streams, options, deadline, result).and_then([&] {
    return await_helper(*child, options, deadline, status);
  });
  if (done) {
    result.code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    return result;
  }
  // Once another has waited for it, its pid is no longer ours to signal.
  const bool collected = done.error().code == Errc::NotFound;
  if (!collected && kill(-*child, SIGKILL) == 0) waitpid(*child, nullptr, 0);
  return fail(collected ? Errc::Internal : done.error().code,
              fmt::format("{} {}", arguments.front(), done.error().message));
}

}  // namespace palms::os
