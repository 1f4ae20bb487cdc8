// One run, as its folder and the database know it.
#pragma once

#include "store/index/run_index.hpp"
#include "store/run_folder.hpp"

namespace palms::store {

struct Run {
  Home home;
  RunRow row;  // `seq` is 0 for a run that the database does not know

  RunFolder folder() const { return {home, row.run_id}; }
  bool recorded() const { return row.seq != 0; }
};

}  // namespace palms::store
