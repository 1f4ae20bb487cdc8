#include "store/index/state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <vector>

#include "os/fs.hpp"
#include "os/lock.hpp"
#include "os/path.hpp"
#include "os/system.hpp"
#include "store/index/schema.hpp"
#include "store/journal/database.hpp"

namespace palms::store {
namespace {

constexpr int most_attempts = 3;

std::uint64_t inode_of(const std::string& path) {
  const auto info = os::info_of(path);
  return info && info->kind == os::FileInfo::Kind::File ? info->inode : 0;
}

// SQLite maps this file into memory, so to use a connection after it was cut short is a crash.
bool shared_memory_is_whole(const std::string& database_path) {
  constexpr std::uint64_t least_bytes = 32768;
  const auto info = os::info_of(database_path + "-shm");
  return info && info->size >= least_bytes;
}

// SQLite drops the damaged end of its log without a word, and with it whole transactions. So a file
// beside the database says how many lasting writes it must have had at least.
std::string mark_path(const std::string& database_path) {
  return database_path + "-mark";
}

std::int64_t marked_writes(const std::string& database_path, std::uint64_t inode) {
  const auto text = os::read_file(mark_path(database_path), 64).value_or("");
  const auto owner = fmt::format("{:020} ", inode);
  std::int64_t count = 0;
  if (text.starts_with(owner))
    std::from_chars(text.data() + owner.size(), text.data() + text.size(), count);
  return count;
}

std::int64_t user_version(Sqlite& database) {
  auto rows = database.query("PRAGMA user_version");
  return rows.next() ? rows.number(0) : 0;
}

std::int64_t lasting_writes(Sqlite& database) {
  auto rows = database.query("SELECT value FROM totals WHERE name = 'lasting_writes'");
  return rows.next() ? rows.number(0) : 0;
}

// Another process that was suspended in the middle of a repair must not hold this one for ever.
os::File take_repair_lock(const Home& home, Millis patience) {
  const auto give_up_at = os::awake_now() + patience;
  while (true) {
    auto lock = os::try_lock(os::join(home.state, "repair.lock"));
    if (lock) return std::move(*lock);
    if (lock.error().code != Errc::Exists) throw SqlError(lock.error().code, lock.error().message);
    if (os::awake_now() > give_up_at)
      throw SqlError(Errc::Internal, "another process is rebuilding it");
    os::pause_for(Millis(2));
  }
}

// A disk that damages one database after another must not be filled with them.
void remove_older_damaged_copies(const std::string& database_path) {
  constexpr std::size_t most_kept = 3;
  const std::string folder(os::parent_of(database_path));
  const auto stem = fmt::format("{}.damaged-", os::file_name_of(database_path));
  auto copies = os::names_in(folder).value_or(std::vector<std::string>());
  std::erase_if(
      copies, [&](const auto& name) { return !name.starts_with(stem) || name.ends_with("-wal"); });
  std::ranges::sort(copies);
  for (std::size_t i = 0; i + most_kept < copies.size(); ++i) {
    for (const auto* suffix : {"-wal", ""})
      (void)os::remove_file(os::join(folder, copies[i] + suffix));
  }
}

void or_throw(const Result<>& result) {
  if (!result) throw SqlError(result.error().code, result.error().message);
}

}  // namespace

Result<> refuse_newer_format(const Home& home) {
  if (const auto found = home.stored_format(); found > state_format)
    return fail(newer_format(home, found));
  for (const auto& schema :
       {State::Schema{home.database(), state_format}, journal::schema_in(home)}) {
    if (inode_of(schema.path) == 0) continue;
    try {
      Sqlite database(schema.path, false, Millis(1000));
      if (const auto found = user_version(database); found > schema.version)
        return fail(newer_format(home, found));
    } catch (const SqlError&) {
      continue;  // a damaged one is repaired by whoever uses it
    }
  }
  return {};
}

Result<std::unique_ptr<State>> State::open(Home home, Millis patience) {
  PALMS_TRY(home.prepare());
  Schema schema{home.database(), state_format, build_database};
  return std::make_unique<State>(std::move(home), std::move(schema), patience);
}

void State::connect() {
  const auto& path = schema_.path;
  const auto inode = inode_of(path);
  const auto log = path + "-wal";
  if (database_ && inode == inode_ && inode_of(log) == log_inode_ && shared_memory_is_whole(path))
    return;
  database_.reset();
  inode_ = inode;
  if (inode == 0) throw SqlError(Errc::Damaged, "it is missing");
  const auto marked = marked_writes(path, inode);
  Sqlite database(path, false, patience_);
  auto version = user_version(database);
  if (schema_.upgrade != nullptr && version == schema_.version - 1) {
    database.run("BEGIN IMMEDIATE");
    if (user_version(database) == version) schema_.upgrade(database);  // unless another just did
    database.run("COMMIT");
    version = user_version(database);
  }
  if (version > schema_.version)
    throw SqlError(Errc::NewerFormat, newer_format(home_, version).message);
  if (version != schema_.version) throw SqlError(Errc::Damaged, "it has no schema");
  if (marked > 0 && lasting_writes(database) < marked)
    throw SqlError(Errc::Damaged, "it has lost transactions");
  // Replaced while it was being opened: this connection may pair one file with another's log.
  if (inode_of(path) != inode) return connect();
  log_inode_ = inode_of(log);
  database_.emplace(std::move(database));
}

void State::repair() {
  database_.reset();
  const auto lock = take_repair_lock(home_, patience_);
  const auto& path = schema_.path;
  if (const auto now = inode_of(path); now != 0 && now != inode_) return;  // another process did it
  const auto aside = fmt::format("{}.damaged-{}", path, os::wall_now().time_since_epoch().count());
  if (os::rename(path, aside)) {
    repair_note_ =
        fmt::format("the database was damaged; it was set aside as {} and rebuilt", aside);
    (void)os::rename(path + "-wal", aside + "-wal");
    remove_older_damaged_copies(path);
  }
  const auto draft = path + ".new";
  for (const auto& stale :
       {path + "-wal", path + "-shm", mark_path(path), draft, draft + "-wal", draft + "-shm"}) {
    or_throw(os::remove_tree(stale));
  }
  or_throw(os::write_file(draft, ""));  // private, and SQLite gives its other files the same mode
  {
    Sqlite database(draft, false, patience_);
    schema_.build(database, home_);
  }
  (void)os::remove_file(draft + "-wal");
  (void)os::remove_file(draft + "-shm");
  or_throw(os::rename(draft, path));
}

Result<> State::read(const Work& work) {
  for (int attempt = 1;; ++attempt) {
    try {
      if (attempt > 1) repair();
      connect();
      work(*database_);
      return {};
    } catch (const SqlError& error) {
      if (database_) database_->roll_back();
      if (error.code == Errc::NewerFormat) return fail(error.code, error.what());
      // Any step can fail while another process sets the database aside. repair() waits for that.
      const bool repairable = error.code == Errc::Damaged || inode_of(schema_.path) != inode_;
      if (!repairable || attempt == most_attempts) {
        return fail(error.code, fmt::format("cannot use {}: {}", schema_.path, error.what()));
      }
    }
  }
}

Result<> State::write(const Work& work) {
  return read([&](Sqlite& database) {
    database.run("BEGIN IMMEDIATE");
    work(database);
    database.run("COMMIT");
  });
}

Result<> State::write_lasting(const Work& work) {
  std::int64_t count = 0;
  PALMS_TRY(read([&](Sqlite& database) {
    database.run("BEGIN IMMEDIATE");
    work(database);
    count = lasting_writes(database) + 1;
    database.run("INSERT OR REPLACE INTO totals VALUES('lasting_writes', ?)", count);
    database.run("COMMIT");
    if (inode_of(schema_.path) != inode_) throw SqlError(Errc::Damaged, "it was replaced");
  }));
  if (const auto mark = os::File::open(mark_path(schema_.path), os::File::Mode::Update)) {
    (void)mark->write_at(0, fmt::format("{:020} {:020}\n", inode_, count));
  }
  return {};
}

void State::checkpoint_when_due() {
  if (database_) database_->checkpoint_when_due();
}

}  // namespace palms::store
