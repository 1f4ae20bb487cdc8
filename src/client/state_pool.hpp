// Keeps a few open databases from one session to the next, which spares a server's calls the cost
// of opening one. Any thread may call.
#pragma once

#include <memory>

#include "store/index/state.hpp"

namespace palms::client {

// As store::State::open.
Result<std::unique_ptr<store::State>> take_state(store::Home home, Millis patience);
void keep_state(std::unique_ptr<store::State> state, Millis patience);

}  // namespace palms::client
