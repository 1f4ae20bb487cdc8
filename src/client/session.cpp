#include "client/session.hpp"

#include <fmt/format.h>

#include <utility>

#include "client/guard/guard_session.hpp"
#include "client/identity/caller.hpp"
#include "client/state_pool.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/process.hpp"
#include "os/random.hpp"
#include "os/system.hpp"
#include "store/index/state.hpp"
#include "store/index/subscriptions.hpp"

namespace palms::client {

Session::Session(SessionOptions options) : options_(std::move(options)), waker_(loop_, [] {}) {
  // A folder that has been removed has no path, but its runs can still be listed and stopped.
  if (options_.folder.empty()) options_.folder = os::current_folder().value_or(os::variable("PWD"));
}

Session::~Session() {
  if (guard_) guard_->release();
  guard_.reset();
  if (!state_ || !*state_) return;
  if (!token_.empty()) {
    (void)(**state_)->write(
        [&](store::Sqlite& database) { store::release_token(database, caller(), token_); });
  }
  keep_state(std::move(**state_), options_.patience);
}

void Session::act_for(std::string caller, std::string folder) {
  options_.caller = std::move(caller);
  options_.folder = std::move(folder);
}

const std::string& Session::workspace() {
  if (!workspace_) workspace_ = workspace_of(options_.folder);
  return *workspace_;
}

const std::string& Session::caller() {
  if (!caller_)
    caller_ = identify_caller(options_.caller, [this] { return state().value_or(nullptr); });
  return *caller_;
}

std::string Session::author() {
  if (options_.client_name.empty()) return caller();
  return fmt::format("{} ({})", caller(), options_.client_name);
}

GuardSession& Session::guard() {
  if (!guard_) guard_ = std::make_unique<GuardSession>(*this, options_.patience);
  return *guard_;
}

Result<store::State*> Session::state() {
  if (!state_) state_ = take_state(store::Home::locate(), options_.patience);
  if (!*state_) return fail(state_->error());
  return (*state_)->get();
}

Result<const store::Config*> Session::config() {
  if (!config_) config_ = store::load_config(store::Home::locate());
  if (!*config_) return fail(config_->error());
  return &**config_;
}

void Session::end_wait() {
  wait_ended_ = true;
  waker_.wake();
}

const std::string& Session::token() {
  if (token_.empty())
    token_ = fmt::format("{} {}", os::random_name(8), process_key(os::own_process().id));
  return token_;
}

bool Session::is_rival(const std::string& token) const {
  return !token.empty() && token != token_ &&
         key_is_running(std::string_view(token).substr(token.find(' ') + 1));
}

std::string Session::retire_token() {
  return std::exchange(token_, {});
}

std::string workspace_of(const std::string& folder) {
  auto start = os::real_path(folder).value_or(folder);
  for (auto at = start;; at = os::parent_of(at)) {
    if (os::exists(os::join(at, ".git"))) return at;
    if (os::parent_of(at) == at) return start;
  }
}

}  // namespace palms::client
