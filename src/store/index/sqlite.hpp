// A thin owner of an SQLite connection. Values are always bound, never pasted into a statement.
// Failures are thrown as SqlError, and whoever runs the transaction turns them into a Result.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "base/result.hpp"
#include "base/time.hpp"
#include "os/fs.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace palms::store {

struct SqlError : std::runtime_error {
  SqlError(Errc kind, const std::string& message) : std::runtime_error(message), code(kind) {}
  Errc code;
};

struct Finalizer {
  void operator()(sqlite3_stmt* statement) const;
};
using Statement = std::unique_ptr<sqlite3_stmt, Finalizer>;

class Rows {
 public:
  Rows(Rows&&) = default;
  ~Rows();

  // Steps to the next row; false after the last.
  bool next();
  std::int64_t number(int column) const;
  std::string text(int column) const;  // empty for NULL

 private:
  friend class Sqlite;
  // Takes the statement that is `kept`, or prepares one, and leaves it there in the end.
  Rows(sqlite3* connection, const char* sql, Statement& kept);

  void bind(std::int64_t number);
  void bind(std::string_view text);
  template <typename Value>
  void bind(const std::optional<Value>& value) {
    if (value) return bind(*value);
    ++bound_;
  }

  Statement statement_;
  Statement& kept_;
  int bound_ = 0;
};

class Sqlite {
 public:
  // `busy_timeout` bounds the wait for another process's transaction.
  Sqlite(const std::string& path, bool create, Millis busy_timeout);

  // `sql` is a literal, which is prepared once for each connection.
  template <typename... Values>
  Rows query(const char* sql, const Values&... values) {
    Rows rows(connection_.get(), sql, statements_[sql]);
    (rows.bind(values), ...);
    return rows;
  }

  template <typename... Values>
  void run(const char* sql, const Values&... values) {
    query(sql, values...).next();
  }

  // For a moment with nothing else to do: the first use of these is then quicker.
  void prepare(std::initializer_list<const char*> statements) {
    for (const auto* sql : statements) query(sql);
  }

  // Of the last statement. Both cost far less than RETURNING, which makes a temporary table.
  std::int64_t last_row() const;
  bool changed_a_row() const;

  // Any number of statements that take no values.
  void run_script(const char* sql);
  void roll_back() noexcept;

  // Moves the write-ahead log into the database once it has grown. This alone waits for the disk.
  void checkpoint_when_due() noexcept;

 private:
  struct Shared {
    Millis busy_timeout;
    Millis waiting_since{};
    int log_pages = 0;
  };

  os::FolderAlias folder_;          // only for a path that is too long for SQLite
  std::unique_ptr<Shared> shared_;  // with SQLite's callbacks
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::map<std::string_view, Statement> statements_;
};

// Empty text as NULL, which keeps a row out of a partial index.
inline std::optional<std::string_view> or_null(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

}  // namespace palms::store
