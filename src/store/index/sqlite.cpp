#include "store/index/sqlite.hpp"

#include <sqlite3.h>

#include <algorithm>
#include <utility>

#include "os/path.hpp"
#include "os/system.hpp"

namespace palms::store {
namespace {

// The first process to open the database reads the whole log, so the log is kept short.
constexpr int checkpoint_pages = 200;
// SQLite takes 512 bytes, with the suffixes that it adds and after resolving links.
constexpr std::size_t longest_direct_path = 256;

// The usual file system, but for one thing: it would resolve an alias to the long path again.
const char* file_system_for_aliases() {
  static const char* const name = [] {
    static sqlite3_vfs literal = *sqlite3_vfs_find(nullptr);
    literal.zName = "palms-literal";
    literal.xFullPathname = [](sqlite3_vfs*, const char* path, int size, char* full) {
      sqlite3_snprintf(size, full, "%s", path);
      return SQLITE_OK;
    };
    sqlite3_vfs_register(&literal, 0);
    return literal.zName;
  }();
  return name;
}

[[noreturn]] void throw_from(sqlite3* connection) {
  const std::string message = sqlite3_errmsg(connection);
  if (sqlite3_extended_errcode(connection) == SQLITE_IOERR_SHORT_READ)
    throw SqlError(Errc::Damaged, message);
  switch (sqlite3_errcode(connection) & 0xFF) {
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB: throw SqlError(Errc::Damaged, message);
    case SQLITE_FULL: throw SqlError(Errc::NoSpace, message);
    case SQLITE_PERM:
    case SQLITE_READONLY:
    case SQLITE_CANTOPEN: throw SqlError(Errc::Denied, message);
    default: break;
  }
  // Damage to the header or the schema can leave a database that is well formed but not ours.
  const bool foreign = message.starts_with("no such ") || message == "unsupported file format" ||
                       message.find("has no column named") != std::string::npos;
  throw SqlError(foreign ? Errc::Damaged : Errc::Internal, message);
}

// On Windows SQLite has one that takes paths of over 1,040 bytes. Elsewhere it is the default.
const char* file_system_for_any_length() {
  const auto* found = sqlite3_vfs_find("win32-longpath");
  return found != nullptr ? found->zName : nullptr;
}

}  // namespace

void Finalizer::operator()(sqlite3_stmt* statement) const {
  sqlite3_finalize(statement);
}

Rows::Rows(sqlite3* connection, const char* sql, Statement& kept)
    : statement_(std::move(kept)), kept_(kept) {
  if (statement_) return;
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(connection, sql, -1, &statement, nullptr) != SQLITE_OK)
    throw_from(connection);
  statement_.reset(statement);
}

Rows::~Rows() {
  if (!statement_) return;
  sqlite3_reset(statement_.get());
  sqlite3_clear_bindings(statement_.get());
  kept_ = std::move(statement_);
}

void Rows::bind(std::int64_t number) {
  sqlite3_bind_int64(statement_.get(), ++bound_, number);
}

void Rows::bind(std::string_view text) {
  sqlite3_bind_text64(statement_.get(), ++bound_, text.empty() ? "" : text.data(), text.size(),
                      SQLITE_TRANSIENT, SQLITE_UTF8);
}

bool Rows::next() {
  const int code = sqlite3_step(statement_.get());
  if (code != SQLITE_ROW && code != SQLITE_DONE) throw_from(sqlite3_db_handle(statement_.get()));
  return code == SQLITE_ROW;
}

std::int64_t Rows::number(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

std::string Rows::text(int column) const {
  const auto* bytes = reinterpret_cast<const char*>(sqlite3_column_text(statement_.get(), column));
  if (bytes == nullptr) return {};
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

Sqlite::Sqlite(const std::string& path, bool create, Millis busy_timeout)
    : shared_(std::make_unique<Shared>(Shared{busy_timeout})), connection_(nullptr, sqlite3_close) {
  // Its statistics take a lock for each allocation.
  [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  sqlite3* connection = nullptr;
  const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (create ? SQLITE_OPEN_CREATE : 0);
  if (path.size() > longest_direct_path) folder_ = os::alias_of(os::parent_of(path));
  const auto opened =
      folder_.holder ? os::join(folder_.path, os::file_name_of(path)) : os::to_native(path);
  const int code =
      sqlite3_open_v2(opened.c_str(), &connection, flags,
                      folder_.holder ? file_system_for_aliases() : file_system_for_any_length());
  connection_.reset(connection);
  if (code != SQLITE_OK) throw_from(connection);
  sqlite3_db_config(connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  // SQLite's own handler backs off to 100 ms, so that newcomers starve whoever has waited longest.
  const auto on_busy = [](void* data, int attempts) {
    auto& shared = *static_cast<Shared*>(data);
    if (attempts == 0) shared.waiting_since = os::awake_now();
    os::pause_for(Millis(std::min(1 + (attempts / 4), 15)));
    return os::awake_now() - shared.waiting_since < shared.busy_timeout ? 1 : 0;
  };
  sqlite3_busy_handler(connection, on_busy, shared_.get());
  // This also turns the automatic checkpoints off.
  const auto on_commit = [](void* data, sqlite3*, const char*, int pages) {
    static_cast<Shared*>(data)->log_pages = pages;
    return SQLITE_OK;
  };
  sqlite3_wal_hook(connection, on_commit, shared_.get());
  // A power cut can cost the log's last transactions, and never the database: see the checkpoint.
  run_script("PRAGMA synchronous=OFF");
}

std::int64_t Sqlite::last_row() const {
  return sqlite3_last_insert_rowid(connection_.get());
}

bool Sqlite::changed_a_row() const {
  return sqlite3_changes(connection_.get()) > 0;
}

void Sqlite::run_script(const char* sql) {
  if (sqlite3_exec(connection_.get(), sql, nullptr, nullptr, nullptr) != SQLITE_OK) {
    throw_from(connection_.get());
  }
}

void Sqlite::roll_back() noexcept {
  sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
}

void Sqlite::checkpoint_when_due() noexcept {
  if (shared_->log_pages < checkpoint_pages) return;
  const auto busy_timeout = std::exchange(shared_->busy_timeout, Millis(0));
  sqlite3_exec(connection_.get(), "PRAGMA synchronous=NORMAL; PRAGMA wal_checkpoint(TRUNCATE)",
               nullptr, nullptr, nullptr);
  sqlite3_exec(connection_.get(), "PRAGMA synchronous=OFF", nullptr, nullptr, nullptr);
  shared_->busy_timeout = busy_timeout;
  shared_->log_pages = 0;
}

}  // namespace palms::store
