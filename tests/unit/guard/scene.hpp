// A real state folder, journal and workspace, with runs that are folders and locks but no process.
#pragma once

#include <fmt/format.h>

#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "guard/journal/conflicts.hpp"
#include "guard/journal/journal.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/random.hpp"
#include "os/system.hpp"
#include "store/index/run_index.hpp"
#include "store/run_folder.hpp"

namespace palms::guard {

inline void must(const Result<>& result) {
  if (!result) throw std::runtime_error(result.error().message);
}

class Scene {
 public:
  Scene()
      : root_(os::join(os::real_path(os::temporary_places().at(0)).value(),
                       "palms-scene-" + os::random_name(10))),
        state_(store::State::open({root_ + "/state", root_}, Millis(1000)).value()),
        journal_(*state_, Millis(1000)) {
    next_workspace();
  }
  ~Scene() { (void)os::remove_tree(root_); }

  Journal& journal() { return journal_; }
  std::string path(const std::string& name = "a.py") const { return os::join(workspace_, name); }
  std::string text() const { return os::read_file(path(), max_version_bytes).value(); }

  void next_workspace() {
    workspace_ = os::join(root_, os::random_name(10));
    must(os::make_folders(workspace_));
  }

  std::string start_run(bool server = false) {
    store::Manifest manifest{.run_id = store::new_run_id(), .workspace = workspace_, .caller = "a"};
    manifest.contract.script = "./tool";
    manifest.contract.exit_criteria.until_stopped = server;
    const store::RunFolder folder(state_->home(), manifest.run_id);
    locks_[manifest.run_id] = folder.create(manifest).value();
    store::EventWriter(folder.events_path()).started({.child = {1, 1}, .at = os::wall_now()});
    must(state_->write([&](store::Sqlite& database) { store::add_run(database, manifest); }));
    return manifest.run_id;
  }

  void end_run(const std::string& run_id) {
    const task::Record record{.run_id = run_id, .status = task::Status::Success};
    const store::RunFolder folder(state_->home(), run_id);
    must(os::write_file(folder.outcome_path(), store::dump_outcome(record)));
    locks_.erase(run_id);
    const auto settle = [&](store::Sqlite& database) {
      store::note_end(database, store::run_by_id(database, run_id).value(), record);
    };
    must(state_->write(settle));
  }

  void edit(const std::string& text) {
    must(journal_.before_edit("a", path()));
    must(os::write_file(path(), text));
    must(journal_.after_edit("a", path()));
  }

  // A write that the daemon sees.
  void write_seen(const std::string& name, const std::string& text) {
    const auto previous = read_snapshot(path(name)).value().content;
    must(os::write_file(path(name), text));
    const Sighting sighting{path(name), read_snapshot(path(name)).value(), previous};
    must(journal_.record({&sighting, 1}));
  }

  Scope scope() const { return {workspace_, "a"}; }
  void look() { must(journal_.recheck({.workspace = workspace_})); }

  std::vector<Conflict> conflicts() {
    std::vector<Conflict> open;
    must(journal_.read(
        [&](store::Sqlite& database) { open = conflicts_in(database, {workspace_}); }));
    return open;
  }

  void close_conflicts() {
    for (const auto& conflict : conflicts())
      must(journal_.write([&](store::Sqlite& database) { close_conflict(database, conflict.id); }));
    look();
  }

 private:
  std::string root_;
  std::unique_ptr<store::State> state_;
  Journal journal_;
  std::string workspace_;
  std::map<std::string, os::File> locks_;
};

}  // namespace palms::guard
