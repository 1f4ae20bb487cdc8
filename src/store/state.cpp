#include "store/state.hpp"

#include <fmt/format.h>

#include "os/fs.hpp"
#include "os/lock.hpp"
#include "os/path.hpp"
#include "os/system.hpp"
#include "store/schema.hpp"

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

void or_throw(const Result<>& result) {
  if (!result) throw SqlError(result.error().code, result.error().message);
}

}  // namespace

Result<std::unique_ptr<State>> State::open(Home home, Millis patience) {
  PALMS_TRY(home.prepare());
  Schema schema{home.database(), state_format, build_database};
  return std::make_unique<State>(std::move(home), std::move(schema), patience);
}

void State::connect() {
  const auto& path = schema_.path;
  const auto inode = inode_of(path);
  if (database_ && inode == inode_ && shared_memory_is_whole(path)) return;
  database_.reset();
  inode_ = inode;
  if (inode == 0) throw SqlError(Errc::Damaged, "it is missing");
  Sqlite database(path, false, patience_);
  std::int64_t version = 0;
  if (auto rows = database.query("PRAGMA user_version"); rows.next()) version = rows.number(0);
  if (version > schema_.version)
    throw SqlError(Errc::NewerFormat, newer_format(home_, version).message);
  if (version != schema_.version) throw SqlError(Errc::Damaged, "it has no schema");
  // Replaced while it was being opened: this connection may pair one file with another's log.
  if (inode_of(path) != inode) return connect();
  database_.emplace(std::move(database));
}

void State::repair() {
  database_.reset();
  const auto lock = os::take_lock(os::join(home_.state, "repair.lock"));
  if (!lock) throw SqlError(lock.error().code, lock.error().message);
  const auto& path = schema_.path;
  if (const auto now = inode_of(path); now != 0 && now != inode_) return;  // another process did it
  const auto aside = fmt::format("{}.damaged-{}", path, os::wall_now().time_since_epoch().count());
  if (os::rename(path, aside)) {
    repair_note_ =
        fmt::format("the database was damaged; it was set aside as {} and rebuilt", aside);
    (void)os::rename(path + "-wal", aside + "-wal");
  }
  const auto draft = path + ".new";
  for (const auto& stale : {path + "-wal", path + "-shm", draft, draft + "-wal", draft + "-shm"}) {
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
      if (error.code != Errc::Damaged || attempt == most_attempts) {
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

void State::checkpoint_when_due() {
  if (database_) database_->checkpoint_when_due();
}

}  // namespace palms::store
