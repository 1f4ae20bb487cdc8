#pragma once

#include "store/home.hpp"
#include "store/index/sqlite.hpp"

namespace palms::store {

// Gives an empty database the present schema, and an entry for each run folder.
void build_database(Sqlite& database, const Home& home);

}  // namespace palms::store
