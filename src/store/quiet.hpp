// Says which live runs have nothing to tell, so that a caller with very many of them need not look
// into each one's folder after every tool call.
//
// The file has a slot for each run, at its place in the order of starting. A keeper puts its pid
// there, and takes it out before its first notice or its outcome. An empty or missing slot
// only costs a look at the folder.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "os/file.hpp"
#include "store/home.hpp"

namespace palms::store {

// For a new run's keeper. Open it before the run gets its place: a rebuilt database numbers the
// runs afresh, and the keeper is then left with a file that nobody reads. Closed after a failure.
os::File open_quiet_marks(const Home& home);
// For a new database.
void renew_quiet_marks(const Home& home);

class QuietMark {
 public:
  explicit QuietMark(os::File marks) : marks_(std::move(marks)) {}

  // Does nothing once clear() has been called.
  void set(std::int64_t seq);
  void clear();

 private:
  os::File marks_;
  std::int64_t seq_ = 0;  // while it is set
};

// Removes the marked runs from `seqs`, which ascend. A killed keeper leaves its mark, so the newest
// runs stay unless their keepers seem to be there, as a zombie or a stranger with that pid also
// does.
void drop_quiet(const Home& home, std::vector<std::int64_t>& seqs);

}  // namespace palms::store
