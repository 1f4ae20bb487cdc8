#include "store/events.hpp"

#include <fmt/format.h>

#include "base/json.hpp"
#include "base/text.hpp"
#include "os/system.hpp"

namespace palms::store {
namespace {

constexpr std::size_t most_repeatable_events = 1000;

}  // namespace

Events parse_events(std::string_view text) {
  Events events;
  for (const auto line : split(text, '\n')) {
    if (line.empty()) continue;
    const auto json = parse_json(line).value_or(Json());
    const auto at = parse_iso_time(text_of(json, "at"));
    if (!at) continue;
    const auto event = text_of(json, "event");
    events.history.push_back({*at, event, text_of(json, "detail")});
    if (event == "started") {
      const os::ProcessId child{number_of(json, "pid"),
                                static_cast<std::uint64_t>(number_of(json, "pid_started"))};
      events.start = ProcessStart{child, text_of(json, "realm"), *at};
    } else if (event == "ready" || event == "unready") {
      events.ready = event == "ready";
    } else if (event == "joined") {
      events.joined.push_back({text_of(json, "caller"), text_of(json, "request_id")});
    }
  }
  return events;
}

EventWriter::EventWriter(const std::string& path) {
  if (auto file = os::File::open(path, os::File::Mode::Append)) file_ = std::move(*file);
}

void EventWriter::started(const ProcessStart& start) {
  append("started", fmt::format("pid {}", start.child.pid), start.at,
         {{"pid", start.child.pid}, {"pid_started", start.child.started}, {"realm", start.realm}});
}

void EventWriter::started_elsewhere(std::string_view detail, WallTime at) {
  append("started", detail, at, Json::object());
}

void EventWriter::readiness(bool ready) {
  append(ready ? "ready" : "unready", "", os::wall_now(), Json::object());
}

void EventWriter::stop(const task::Stop& stop) {
  append("stop", fmt::format("by {}: {}", stop.by, stop.reason), stop.at,
         {{"status", task::name_of(stop.status)}, {"by", stop.by}, {"reason", stop.reason}});
}

void EventWriter::joined(const Joined& joined) {
  if (++repeatable_ > most_repeatable_events) return;
  append("joined", fmt::format("by {}", joined.caller), os::wall_now(),
         {{"caller", joined.caller}, {"request_id", joined.request_id}});
}

void EventWriter::note(std::string_view event, std::string_view detail) {
  if (++repeatable_ <= most_repeatable_events)
    append(event, detail, os::wall_now(), Json::object());
}

void EventWriter::append(std::string_view event, std::string_view detail, WallTime at,
                         const Json& facts) {
  Json line{{"at", iso_time(at)}, {"event", event}, {"detail", detail}};
  line.update(facts);
  if (file_) (void)file_.write(dump_json(line) + "\n");
}

}  // namespace palms::store
