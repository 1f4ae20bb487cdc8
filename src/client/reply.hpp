// What a call hands to its front end.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "client/session.hpp"
#include "store/run_folder.hpp"
#include "task/record.hpp"

namespace palms::client {

// What a reply tells its caller about one run.
struct Receipt {
  std::string run_id;
  bool end = false;
  std::int64_t notices = 0;        // the number of the last live notice
  std::int64_t read_lines = 0;     // of its log, from the first on
  std::int64_t conflicts = 0;      // the number of the last conflict
  std::int64_t matched_lines = 0;  // the last line that a wait for a pattern told
};

struct Reply {
  std::vector<task::Record> runs;
  std::vector<task::Notice> notices;
  std::uint64_t more = 0;  // runs or notices that did not fit
  std::vector<Receipt> receipts;
  // By run_id, for the records whose `output` counts as seen once it is printed.
  std::map<std::string, store::RunFolder> output_folders;
};

// Call once the reply has been flushed to the caller, and not when that failed: it marks the reply
// as told. Now and then it also does some bounded housekeeping.
void acknowledge(Session& session, const Reply& reply);

// Does some of that work beforehand, while the caller would only wait.
void prepare_to_acknowledge(Session& session);

}  // namespace palms::client
