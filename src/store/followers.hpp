// Lets a process that waits for a caller's notices hear that there is something new to look at,
// such as another run, without polling.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "os/endpoint.hpp"
#include "store/home.hpp"

namespace palms::store {

class Follower {
 public:
  static Result<std::unique_ptr<Follower>> start(os::Loop& loop, const Home& home,
                                                 const std::string& caller,
                                                 const std::function<void()>& on_poke);
  ~Follower();

 private:
  Follower() = default;

  std::string folder_;
  std::optional<os::Listener> listener_;
};

// One failed system call when the caller has no follower.
void poke_followers(const Home& home, const std::string& caller);

}  // namespace palms::store
