// Looks for a pattern in the lines of one run that this caller has not read or been shown: in the
// log for those that are there, and through the keeper for those to come.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "client/reply.hpp"
#include "client/wait/link.hpp"

namespace palms::client {

class PatternWaiter {
 public:
  // `pattern` is valid.
  PatternWaiter(Session& session, Link& link, std::string pattern);

  void on_reply(const protocol::Reply& reply);
  bool found() const { return !matches_.lines.empty(); }

  // Adds a `match` notice of all matches up to that line, whose `run` has only its id.
  void report(Reply& reply, std::uint64_t last_line);

 private:
  void search_log(std::uint64_t last_line);
  void add(std::uint64_t number, std::string_view line);

  bool was_shown(std::uint64_t number, std::string_view line) const;

  Link& link_;
  std::string pattern_;
  std::map<std::uint64_t, std::string> shown_;  // by an earlier reply to this caller
  std::uint64_t searched_ = 0;
  std::uint64_t last_match_ = 0;
  store::LiveNotice matches_;
};

}  // namespace palms::client
