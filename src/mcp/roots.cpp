#include "mcp/roots.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/text.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/system.hpp"

namespace palms::mcp {
namespace {

constexpr Millis longest_roots_answer{5000};

// Empty unless it is a folder of this machine.
std::string folder_of_uri(std::string_view uri) {
  constexpr std::string_view scheme = "file:///";
  if (!uri.starts_with(scheme)) return {};
  std::string path = "/";
  for (auto at = scheme.size(); at < uri.size(); ++at) {
    unsigned char byte = 0;
    const auto digits = uri.substr(at + 1, 2);
    const auto read = std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16);
    const bool escaped = uri[at] == '%' && read.ptr - digits.data() == 2;
    path += escaped ? static_cast<char>(byte) : uri[at];
    at += escaped ? 2 : 0;
  }
  if (os::is_absolute(path.substr(1))) path.erase(0, 1);  // "/c:/project"
  const auto info = os::info_of(path);
  return info && info->kind == os::FileInfo::Kind::Folder ? os::real_path(path).value_or("") : "";
}

}  // namespace

Roots::Roots(Send send)
    : send_(std::move(send)), first_folder_(os::current_folder().value_or(os::variable("PWD"))) {}

CallFolder Roots::folder_for(const Peer& peer) {
  const auto own = os::current_folder().value_or(first_folder_);
  const auto roots = peer.has_roots ? ask() : std::vector<std::string>();
  const auto holds_own = [&](const std::string& root) {
    return own == root || own.starts_with(root + "/");
  };
  if (std::ranges::any_of(roots, holds_own)) return {own};
  if (roots.size() == 1) return {roots.front()};
  if (!roots.empty())
    return {roots.front(), "the client has several folders open: " +
                               one_line(fmt::format("{}", fmt::join(roots, ", ")), 400)};
  if (own != os::real_path(os::home_folder()).value_or("") && os::parent_of(own) != own)
    return {own};
  return {own, fmt::format("the client has started PALMS in {}, and has named no project",
                           one_line(own, 200))};
}

std::vector<std::string> Roots::ask() {
  std::unique_lock lock(mutex_);
  if (!roots_ && open_request_.empty()) {
    const Json request{{"jsonrpc", "2.0"},
                       {"id", open_request_ = fmt::format("roots-{}", ++requests_)},
                       {"method", "roots/list"}};
    lock.unlock();  // the reader must go on while a full pipe holds this up
    send_(request);
    lock.lock();
  }
  // A late answer still counts, and no later call waits for it.
  if (!answered_.wait_for(lock, longest_roots_answer, [this] { return roots_.has_value(); }))
    roots_.emplace();
  return *roots_;
}

void Roots::hear(const Json& message) {
  const std::scoped_lock lock(mutex_);
  if (text_of(message, "method") == "notifications/roots/list_changed") {
    if (roots_) open_request_.clear();  // else the answer that is on its way serves
    roots_.reset();
  }
  if (open_request_.empty() || text_of(message, "id") != open_request_ ||
      message.contains("method"))
    return;
  open_request_.clear();
  roots_.emplace();
  for (const auto& root : member(member(message, "result"), "roots")) {
    if (auto folder = folder_of_uri(text_of(root, "uri")); !folder.empty())
      roots_->push_back(std::move(folder));
  }
  answered_.notify_all();
}

}  // namespace palms::mcp
