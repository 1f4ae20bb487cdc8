// The journal's database. One that is damaged is set aside, and an empty one takes its place.
#pragma once

#include <cstdint>

#include "base/time.hpp"
#include "store/index/state.hpp"

namespace palms::guard {

store::State::Schema journal_schema(const store::Home& home);

// Times as they are stored.
inline std::int64_t stored(WallTime time) {
  return time.time_since_epoch().count();
}
inline WallTime time_in(const store::Rows& rows, int column) {
  return WallTime(Millis(rows.number(column)));
}

}  // namespace palms::guard
