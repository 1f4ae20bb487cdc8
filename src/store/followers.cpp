#include "store/followers.hpp"

#include "base/hash.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/random.hpp"
#include "os/system.hpp"

namespace palms::store {
namespace {

// A younger folder without a listener belongs to a follower that is still starting.
constexpr std::chrono::minutes follower_start_time{1};

std::string followers_of(const Home& home, const std::string& caller) {
  return os::join(home.state, "followers/" + hash_of(caller).substr(0, 16));
}

}  // namespace

Result<std::unique_ptr<Follower>> Follower::start(os::Loop& loop, const Home& home,
                                                  const std::string& caller,
                                                  const std::function<void()>& on_poke) {
  std::unique_ptr<Follower> follower(new Follower());
  follower->folder_ = os::join(followers_of(home, caller), os::random_name(8));
  // Another follower that leaves may take the shared parent away in between.
  PALMS_TRY(os::make_folders(follower->folder_).or_else([&](const Error&) {
    return os::make_folders(follower->folder_);
  }));
  auto endpoint = os::bind_endpoint(follower->folder_);
  if (!endpoint) return fail(endpoint.error());
  follower->listener_.emplace(loop, follower->folder_, std::move(*endpoint),
                              [on_poke](os::File) { on_poke(); });
  return follower;
}

Follower::~Follower() {
  (void)os::remove_tree(folder_);
  (void)os::remove_folder(os::parent_of(folder_));
}

void poke_followers(const Home& home, const std::string& caller) {
  const auto parent = followers_of(home, caller);
  for (const auto& name : os::names_in(parent).value_or(std::vector<std::string>())) {
    const auto folder = os::join(parent, name);
    const auto connected = os::connect_endpoint(folder);
    if (connected || connected.error().code == Errc::Denied) continue;
    const auto info = os::info_of(folder);
    if (info && os::wall_now() - info->modified > follower_start_time)
      (void)os::remove_tree(folder);
  }
}

}  // namespace palms::store
