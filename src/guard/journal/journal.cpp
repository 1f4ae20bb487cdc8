#include "guard/journal/journal.hpp"

#include "guard/coverage.hpp"
#include "guard/journal/conflicts.hpp"
#include "guard/journal/schema.hpp"
#include "guard/journal/transaction.hpp"
#include "os/path.hpp"
#include "os/system.hpp"
#include "store/followers.hpp"

namespace palms::guard {
namespace {

constexpr Millis settling_time{50};
constexpr Millis longest_recheck{400};
constexpr Millis longest_last_look{5000};
constexpr std::size_t rechecks_per_pass = 64;

// A writer that empties or removes the file first may be in the middle of its work.
Result<Snapshot> read_settled(const std::string& path, const std::string& known_stamp) {
  auto now = read_snapshot(path);
  if (!now || current_stamp(path) == known_stamp) return now;
  if (now->content && now->content->size() % write_buffer_bytes != 0) return now;
  const auto age = now->read_at - period_of_write(path, *now, {}).from;
  if (age >= settling_time) return now;
  os::pause_for(settling_time - age);
  return read_snapshot(path);
}

void take_sighting(JournalTransaction& pass, const Sighting& sighting) {
  const auto& now = sighting.now;
  auto trail = load_trail(pass.database, sighting.path);
  if (trail) {
    // A hook may have taken in a newer version since the daemon read this one.
    const bool outdated = now.read_at <= trail->read_at;
    if (outdated && (!now.content || stamp_of(now.info) != current_stamp(sighting.path))) return;
    if (may_be_the_edit(*trail, now)) return;
  } else {
    const auto written = period_of_write(sighting.path, now, WallTime::max()).from;
    if (!pass.roster.was_guarded(sighting.path, written)) return;
    trail = pass.begin(
        sighting.path,
        sighting.previous
            ? Snapshot{*sighting.previous, {.permissions = now.info.permissions}, written}
            : now);
  }
  pass.observe(*trail, now);
  pass.finish(std::move(*trail));
}

void look_again(JournalTransaction& pass, const std::string& path, bool last_look) {
  auto trail = load_trail(pass.database, path);
  if (!trail) return;
  const bool guarded = !pass.roster.guarded(path).empty();
  const auto now = guarded ? read_settled(path, trail->stamp) : read_snapshot(path);
  if (!now) return give_up(pass, path, now.error());
  if (guarded && !last_look && may_be_the_edit(*trail, *now)) return;
  pass.observe(*trail, *now);
  pass.finish(std::move(*trail));
}

void close_finished_business(JournalTransaction& pass, const Scope& scope) {
  if (!pass.database.query("SELECT 1 FROM trails UNION ALL SELECT 1 FROM conflicts").next())
    return close_all_business(pass.home());
  for (const auto& part : {Scope{.workspace = scope.workspace}, Scope{.caller = scope.caller}}) {
    if (followed_in(pass.database, part, true).empty() && conflicts_in(pass.database, part).empty())
      close_business(pass.home(), part);
  }
}

}  // namespace

store::State& Journal::database() {
  if (!database_)
    database_ = std::make_unique<store::State>(home(), journal_schema(home()), patience_);
  return *database_;
}

Result<> Journal::read(const store::State::Work& work) {
  if (!database_ && !os::exists(journal_schema(home()).path)) return {};
  auto read = database().read(work);
  note_damage();
  return read;
}

Result<> Journal::write(const store::State::Work& work) {
  auto written = database().write(work);
  note_damage();
  database().checkpoint_when_due();
  return written;
}

Result<> Journal::update(Roster& roster, const std::function<void(JournalTransaction&)>& work) {
  std::set<std::string> audience;
  const auto written = write([&](store::Sqlite& sqlite) {
    JournalTransaction pass(sqlite, home(), roster);
    work(pass);
    pass.trim();
    audience = pass.audience();
  });
  PALMS_TRY(written);
  for (const auto& caller : audience) store::poke_followers(home(), caller);
  return {};
}

void Journal::note_damage() {
  if (database().repair_note() == noted_damage_) return;
  noted_damage_ = database().repair_note();
  for (const auto& run_id : Roster(runs_).unsettled())
    note_gap({home(), run_id},
             "the write guard's journal was damaged; earlier edits are not covered");
}

Result<> Journal::update_file(const std::string& path,
                              const std::function<void(JournalTransaction&)>& work) {
  Roster roster(runs_);
  auto done = update(roster, work);
  if (done) return {};
  for (const auto& run : roster.guarded(path))
    note_gap({home(), run.run_id}, gap_warning(run.workspace, path, done.error().message));
  return done;
}

Result<> Journal::record(std::span<const Sighting> sightings) {
  if (sightings.empty()) return {};
  return update_file(sightings.front().path, [&](JournalTransaction& pass) {
    for (const auto& sighting : sightings) take_sighting(pass, sighting);
  });
}

Result<> Journal::recheck(const Scope& scope, bool last_look) {
  if (!has_business(home(), scope)) return {};
  const auto deadline = os::awake_now() + (last_look ? longest_last_look : longest_recheck);
  Roster roster(runs_);
  const bool quiet = roster.guarded(os::join(scope.workspace, ".")).empty();
  std::vector<Followed> files;
  PALMS_TRY(
      read([&](store::Sqlite& sqlite) { files = followed_in(sqlite, scope, quiet || last_look); }));
  std::vector<std::string> due;
  for (const auto& file : files) {
    const bool over = !file.idle && roster.guarded(file.path).empty();
    if (over || (file.reread && file.stamp != current_stamp(file.path))) due.push_back(file.path);
  }
  if (due.empty() && !files.empty()) return {};
  std::span rest(due);
  do {
    const auto batch = rest.first(std::min(rest.size(), rechecks_per_pass));
    rest = rest.subspan(batch.size());
    PALMS_TRY(update(roster, [&](JournalTransaction& pass) {
      for (const auto& path : batch) look_again(pass, path, last_look);
      if (rest.empty() && quiet) close_finished_business(pass, scope);
    }));
  } while (!rest.empty() && os::awake_now() < deadline);
  return {};
}

Result<> Journal::change_file(const std::string& path, const Snapshot& current,
                              const Content& content, std::optional<int> permissions) {
  Roster roster(runs_);
  // Committed before the file is touched, so that a crash in between loses nothing.
  PALMS_TRY(update(roster, [&](JournalTransaction& pass) {
    auto trail = load_trail(pass.database, path);
    if (!trail) trail = pass.begin(path, current);
    if (trail->read_at <= current.read_at) pass.advance(*trail, current, Origin::Write);
    pass.finish(std::move(*trail));
  }));
  // Inside a transaction, so that no other look takes the new version for somebody else's.
  std::optional<Result<>> replaced;
  const auto recorded = update(roster, [&](JournalTransaction& pass) {
    auto trail = load_trail(pass.database, path);
    if (!trail) trail = pass.begin(path, current);
    if (!replaced) replaced = replace_user_file(path, current, content, permissions);
    if (!*replaced) return;
    const Snapshot now{content, os::link_info_of(path).value_or(os::FileInfo()), os::wall_now()};
    pass.advance(*trail, now, Origin::Palms);
    trail->stamp.clear();
    pass.finish(std::move(*trail));
  });
  return replaced.value_or(recorded);
}

}  // namespace palms::guard
