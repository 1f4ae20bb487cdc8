// Decides, in one transaction, what a request for a run comes to.
#pragma once

#include <string>

#include "protocol/launch.hpp"
#include "store/index/run_index.hpp"

namespace palms::client {

struct Reservation {
  enum class Kind {
    New,
    Join,            // `run` has the request_id, or the name and an equal contract
    Replace,         // `run` must end first
    NameTaken,       // by `run`, which is live with another contract
    RequestDiffers,  // `run` has the request_id and another contract
  };

  Kind kind = Kind::New;
  store::RunRow run;
};

// A new or joined run gets the caller as a subscriber. `ignored` is a run that was replaced
// already, and `outdated` one to replace though the contract does not say so.
Reservation reserve(store::Sqlite& database, const protocol::Launch& launch,
                    const std::string& waiter, const std::string& ignored,
                    const std::string& outdated);

// For a run whose name another machine keeps.
Reservation reserve_id(store::Sqlite& database, const store::Manifest& manifest,
                       const std::string& waiter);

}  // namespace palms::client
