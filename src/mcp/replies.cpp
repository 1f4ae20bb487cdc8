#include "mcp/replies.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "client/wait/notices.hpp"
#include "mcp/call.hpp"

namespace palms::mcp {
namespace {

constexpr std::size_t room_for_remarks = 300;  // `more`, `next` and the like
constexpr std::size_t least_notice_bytes = 200;
constexpr std::size_t usual_notice_bytes = 450;  // without its output
constexpr std::size_t room_for_notices_with_output = reply_budget / 4;
constexpr std::size_t least_room_for_matches = reply_budget / 4;  // beside a very large record
constexpr std::size_t listed_command_bytes = 300;

std::size_t bytes_of(const Json& json) {
  return dump_json(json).size() + 1;
}

std::size_t room_after(std::size_t used, std::size_t budget) {
  return budget - std::min(budget, used + room_for_remarks);
}

// For a wait, a failure matters most and a run that goes on least. A list is in order already.
std::vector<std::size_t> least_needed_first(const client::Reply& reply, task::Detail detail) {
  std::vector<std::size_t> order(reply.runs.size());
  std::iota(order.rbegin(), order.rend(), 0);
  if (detail == task::Detail::Event) {
    std::ranges::sort(order, {}, [&](std::size_t index) {
      const auto& run = reply.runs[index];
      const bool unsuccessful = run.ended() && run.status != task::Status::Success;
      return std::tuple(run.ended(), unsuccessful, reply.runs.size() - index);
    });
  }
  return order;
}

void omit_output(Json& record) {
  if (record.erase("output") > 0 && !record.contains("next")) {
    record["next"] = "for its output, wait_task with this id alone";
  }
}

void omit_details(Json& record) {
  record.erase("log");
  record.erase("usage");
  if (record.contains("command")) {
    record["command"] = clip(text_of(record, "command"), listed_command_bytes);
  }
}

void forget_run(client::Reply& reply, const std::string& run_id) {
  std::erase_if(reply.notices, [&](const auto& notice) { return notice.run.run_id == run_id; });
  std::erase_if(reply.receipts, [&](const auto& receipt) { return receipt.run_id == run_id; });
}

// A receipt covers all of a run's notices up to one, so a run's pending notices go together.
void withdraw_last_notice(client::Reply& reply, const client::Reply& before) {
  const auto run_id = reply.notices.back().run.run_id;
  const auto pending = reply.notices.begin() + std::ssize(before.notices);
  const auto withdrawn =
      std::ranges::remove_if(pending, reply.notices.end(),
                             [&](const auto& notice) { return notice.run.run_id == run_id; });
  reply.more += withdrawn.size();
  reply.notices.erase(withdrawn.begin(), withdrawn.end());
  const auto is_its = [&](const client::Receipt& receipt) { return receipt.run_id == run_id; };
  std::erase_if(reply.receipts, is_its);
  std::ranges::copy_if(before.receipts, std::back_inserter(reply.receipts), is_its);
}

client::NoticeOptions notices_within(std::size_t room) {
  return {.limit = 1 + (room / least_notice_bytes),
          .max_output_bytes = room - std::min(room, usual_notice_bytes)};
}

Json notices_of(const client::Reply& reply, const client::Reply& before, std::size_t room) {
  auto notices = Json::array();
  for (const auto& notice : reply.notices) {
    notices.push_back(to_json(notice));
    // The reply has that run's record already.
    if (notices.size() <= before.notices.size()) notices.back()["run"].erase("output");
  }
  for (auto notice = notices.rbegin(); notice != notices.rend(); ++notice) {
    if (bytes_of(notices) <= room) break;
    omit_output((*notice)["run"]);
  }
  return notices;
}

// Counts the latest matching lines where they do not fit. Each run keeps its first.
void fold_matches(Json& notices, std::size_t room) {
  for (auto i = notices.size(); i-- > 0 && bytes_of(notices) > room;) {
    if (!notices[i].contains("lines")) continue;
    const auto first = std::ranges::find_if(notices, [&](const Json& other) {
      return other.contains("lines") && other["run"]["run_id"] == notices[i]["run"]["run_id"];
    });
    const auto suppress = [&](std::int64_t count) {
      (*first)["suppressed"] = number_of(*first, "suppressed") + count;
    };
    auto& lines = notices[i]["lines"];
    if (&*first != &notices[i]) {
      suppress(std::ssize(lines) + number_of(notices[i], "suppressed"));
      notices.erase(i);
      continue;
    }
    for (; lines.size() > 1 && bytes_of(notices) > room; suppress(1)) lines.erase(lines.size() - 1);
  }
}

// What the notices that a wait gave for this run take, with their matches folded to `room`.
std::size_t bytes_of_notices(const client::Reply& reply, const task::Record& run,
                             std::size_t room) {
  client::Reply own;
  std::ranges::copy_if(reply.notices, std::back_inserter(own.notices),
                       [&](const auto& notice) { return notice.run.run_id == run.run_id; });
  auto notices = notices_of(own, own, room);
  fold_matches(notices, room);
  return notices.empty() ? 0 : bytes_of(notices);
}

}  // namespace

Json record_body(const client::Reply& reply) {
  return to_json(reply.runs.at(0), task::Detail::Event);
}

Json runs_body(client::Reply& reply, task::Detail detail, std::size_t budget,
               std::string_view how_to_get_more) {
  std::vector<Json> records;
  std::vector<std::size_t> notice_bytes;  // these go only with their run's record
  std::size_t used = 0;
  for (const auto& run : reply.runs) {
    used += bytes_of(records.emplace_back(to_json(run, detail)));
    used += notice_bytes.emplace_back(
        bytes_of_notices(reply, run, least_room_for_matches / reply.runs.size()));
  }
  const auto order = least_needed_first(reply, detail);
  const auto shrink = [&](auto cut, std::size_t spared) {
    for (std::size_t i = 0; i + spared < order.size() && used > room_after(0, budget); ++i) {
      auto& record = records[order[i]];
      used -= bytes_of(record);
      cut(record);
      used = record.is_null() ? used - notice_bytes[order[i]] : used + bytes_of(record);
    }
  };
  if (records.size() > 1) {
    shrink(omit_output, 1);
    shrink(omit_details, 0);
    shrink(omit_output, 0);
    shrink([](Json& record) { record = nullptr; }, 1);
  }

  Json body{{"runs", Json::array()}};
  auto runs = std::exchange(reply.runs, {});
  const bool cut_before = std::exchange(reply.more, 0) > 0;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (records[i].is_null()) {
      forget_run(reply, runs[i].run_id);
    } else {
      if (!records[i].contains("output")) runs[i].output.clear();  // so it does not count as seen
      body["runs"].push_back(std::move(records[i]));
      reply.runs.push_back(std::move(runs[i]));
    }
  }
  if (cut_before || reply.runs.size() < runs.size()) {
    body["more"] = true;
    body["next"] = how_to_get_more;
  }
  return body;
}

void put_notices(Json& body, client::Reply& reply, const client::Reply& before) {
  if (reply.notices.empty() && reply.more == 0) return;
  const auto room = room_after(bytes_of(body), reply_budget);
  auto notices = notices_of(reply, before, room);
  // One run's notices are let through where little else is said, or they could never be told.
  const auto must_stay = [&] {
    if (reply.notices.size() <= before.notices.size()) return true;
    return before.notices.empty() && room > reply_budget / 2 &&
           reply.notices.back().run.run_id == reply.notices.front().run.run_id;
  };
  while (bytes_of(notices) > room && !must_stay()) {
    withdraw_last_notice(reply, before);
    notices = notices_of(reply, before, room);
  }
  fold_matches(notices, reply.runs.size() > 1 ? room : std::max(room, least_room_for_matches));
  if (!notices.empty()) body["notices"] = std::move(notices);
  if (reply.more > 0) {
    body["more_notices"] = "more did not fit and come with the next call, such as list_tasks";
  }
}

std::size_t room_for_pending_notices(Call& call, std::size_t most) {
  client::Reply pending;
  (void)client::add_notices(call.session(), pending, notices_within(most));
  const auto notices = notices_of(pending, {}, room_for_notices_with_output);
  return std::min(most, bytes_of(notices) + usual_notice_bytes);
}

void add_pending_notices(Call& call, Json& body) {
  auto& reply = call.told;
  reply.more = 0;
  const auto before = reply;
  // After a cancel or the end of input the response may well go unread.
  if (!call.session().wait_ended()) {
    const auto options = notices_within(room_after(bytes_of(body), reply_budget));
    // The notices stay pending, and the call's own result must not be lost with them.
    if (!client::add_notices(call.session(), reply, options)) reply = before;
  }
  put_notices(body, reply, before);
}

}  // namespace palms::mcp
