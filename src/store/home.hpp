// Where PALMS keeps its state and finds its config.
#pragma once

#include <string>
#include <string_view>

#include "base/result.hpp"

namespace palms::store {

// The version of everything in a state folder: run folders and the database's schema.
constexpr int state_format = 1;

struct Home {
  // PALMS_HOME, or the system's usual folders. It touches no disk.
  static Home locate();

  std::string state;
  std::string config;

  std::string runs() const;
  std::string run(std::string_view run_id) const;
  std::string database() const;
  std::string config_file() const;

  // What its file `format` says, or 0.
  long long stored_format() const;
  // Creates the state folder, private to this user. One from a later version is refused untouched.
  Result<> prepare() const;
};

Error newer_format(const Home& home, long long found);

}  // namespace palms::store
