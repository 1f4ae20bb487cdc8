#include "task/ready_url.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/json.hpp"
#include "base/text.hpp"
#include "output/pattern.hpp"
#include "task/values.hpp"

namespace palms::task {
namespace {

std::vector<std::string> loopback_addresses(const std::string& host) {
  if (host == "localhost" || host.ends_with(".localhost")) return {"127.0.0.1", "::1"};
  if (host == "[::1]" || host == "[::]") return {"::1"};
  if (host == "0.0.0.0") return {"127.0.0.1"};
  if (output::Pattern::compile(R"(^127(\.(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)){3}$)")->matches(host))
    return {host};
  return {};
}

}  // namespace

Result<ReadyUrl> parse_ready_url(std::string url, std::int64_t given_port) {
  constexpr std::string_view scheme = "http://";
  for (const std::string_view name : {"$PORT", "${PORT}"}) {
    for (auto at = url.find(name); at != std::string::npos; at = url.find(name)) {
      if (given_port == 0) return fail(Errc::BadInput, "has $PORT, which needs the field port");
      url.replace(at, name.size(), std::to_string(given_port));
    }
  }
  if (!lower_ascii(url).starts_with(scheme))
    return fail(Errc::BadInput, "must start with http://; for anything else, use ready.command");
  if (std::ranges::any_of(url, [](unsigned char byte) { return byte <= ' ' || byte == 0x7F; }))
    return fail(Errc::BadInput,
                "holds a space or a control character; write it as %20 and the like");
  const auto rest = url.substr(scheme.size(), url.find('#') - scheme.size());
  const auto authority = rest.substr(0, rest.find_first_of("/?"));
  const auto colon = authority.ends_with(']') ? std::string::npos : authority.rfind(':');
  ReadyUrl parsed{loopback_addresses(lower_ascii(authority.substr(0, colon)))};
  if (parsed.addresses.empty()) {
    return fail(
        Errc::BadInput,
        "must name this machine, as localhost, 127.0.0.1 or [::1]; for another, use ready.command");
  }
  if (colon != std::string::npos) {
    const auto port = read_number(authority.substr(colon + 1), 1, 65535);
    if (!port) return fail(Errc::BadInput, "has a port that " + port.error().message);
    parsed.port = static_cast<std::uint16_t>(*port);
  }
  const auto path = rest.substr(authority.size());
  parsed.request = fmt::format(
      "GET {}{} HTTP/1.1\r\nHost: {}\r\nAccept: */*\r\nUser-Agent: palms\r\nConnection: "
      "close\r\n\r\n",
      path.starts_with('/') ? "" : "/", path, authority);
  return parsed;
}

}  // namespace palms::task
