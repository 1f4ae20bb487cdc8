// An open state folder, with the database of what runs share.
//
// The run folders are the truth. A database that is damaged or gone is set aside and rebuilt from
// them, in the middle of any call, and the call goes on.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/result.hpp"
#include "store/home.hpp"
#include "store/index/sqlite.hpp"

namespace palms::store {

// Errc::NewerFormat where the folder or a database in it is of a later version. It changes nothing.
Result<> refuse_newer_format(const Home& home);

class State {
 public:
  using Work = std::function<void(Sqlite&)>;

  // `build` makes a new database, in WAL mode and with `version` as its user_version.
  struct Schema {
    std::string path;
    int version = 0;
    void (*build)(Sqlite&, const Home&) = nullptr;
    void (*upgrade)(Sqlite&) = nullptr;  // from the version before, inside a transaction
  };

  static Result<std::unique_ptr<State>> open(Home home, Millis patience);
  // Another database, in a state folder that is already open.
  State(Home home, Schema schema, Millis patience)
      : home_(std::move(home)), schema_(std::move(schema)), patience_(patience) {}

  const Home& home() const { return home_; }

  // `work` runs again from its start after a repair, so it must set its results afresh.
  Result<> read(const Work& work);
  // The same in one transaction, which other writers wait for: keep it short.
  Result<> write(const Work& work);
  // The same, for the main database. Should this write be lost, the database counts as damaged.
  // It is made again if it went into a file that had been replaced meanwhile.
  Result<> write_lasting(const Work& work);

  // For the moment after a reply.
  void checkpoint_when_due();

  // A warning, once this object has set a damaged database aside.
  const std::string& repair_note() const { return repair_note_; }

 private:
  void connect();
  void repair();

  Home home_;
  Schema schema_;
  Millis patience_;
  std::optional<Sqlite> database_;
  std::uint64_t inode_ = 0;  // of the file last seen; another process may replace it
  std::uint64_t log_inode_ = 0;
  std::string repair_note_;
};

}  // namespace palms::store
