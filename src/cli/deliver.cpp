#include "cli/deliver.hpp"

#include <fmt/format.h>

#include "base/json.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/render.hpp"
#include "client/query/inspect.hpp"
#include "client/wait/notices.hpp"

namespace palms::cli {
namespace {

constexpr std::size_t most_other_notices = 5;

// The result is already out, so a failure here only leaves the notices for a later call.
void tell_other_notices(client::Session& session, const Style& style) {
  client::Reply others;
  if (!client::add_notices(session, others, {.limit = most_other_notices})) return;
  if (others.notices.empty()) return;
  auto text = "\n" + style.paint(Tone::Strong, "Meanwhile") + "\n";
  for (const auto& notice : others.notices) text += render_notice(notice, style);
  if (others.more > 0) text += "There are more: palms events\n";
  if (print(text)) client::acknowledge(session, others);
}

}  // namespace

Result<> deliver(client::Session& session, const client::Reply& reply, std::string_view text) {
  PALMS_TRY(print(text));
  client::acknowledge(session, reply);
  return {};
}

std::string records_as_json(const client::Reply& reply, task::Detail detail) {
  std::string lines;
  for (const auto& record : reply.runs) {
    auto object = task::to_json(record, detail);
    for (const auto& notice : reply.notices) {
      if (notice.run.run_id == record.run_id) object["notices"].push_back(task::to_json(notice));
    }
    lines += json_line(object);
  }
  return lines;
}

void mention_unread_failures(client::Session& session) {
  const auto failures = client::unread_failures(session);
  if (failures.empty()) return;
  const auto& last = failures.back();
  print_aside(fmt::format("palms: you have {}, the last of {} ({}); see `palms events`\n",
                          count_of(failures.size(), "unread failure"), one_line(last.task_id, 60),
                          name_of(last.status)));
}

Result<> deliver_records(client::Session& session, const client::Reply& reply,
                         const Arguments& arguments) {
  const auto style = output_style();
  std::string text;
  for (const auto& record : reply.runs) text += render_record(record, style, reply.notices);
  PALMS_TRY(deliver(session, reply,
                    arguments.json() ? records_as_json(reply, task::Detail::Event) : text));
  style.columns && !arguments.json() ? tell_other_notices(session, style)
                                     : mention_unread_failures(session);
  return {};
}

}  // namespace palms::cli
