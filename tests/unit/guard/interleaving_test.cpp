// Seeded histories of one file, played against the real journal on real files.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>
#include <set>

#include "guard/journal/repair.hpp"
#include "guard/journal/versions.hpp"
#include "guard/scene.hpp"
#include "textdiff/diff.hpp"

namespace palms::guard {
namespace {

// The first tenth under the sanitizers, where all of them would take minutes.
#ifdef __SANITIZE_ADDRESS__
constexpr unsigned histories = 100;
#else
constexpr unsigned histories = 1000;
#endif

// Makes source-like text. A name such as "v12_" occurs once, so that a change can be traced.
class Author {
 public:
  explicit Author(unsigned seed) : random_(seed) {}

  std::size_t below(std::size_t bound) { return random_() % bound; }

  std::string line() {
    constexpr std::array calls{"load(path)", "len(items) + 1", "parse(text, strict=True)", "None"};
    return fmt::format("v{}_ = {}\n", ++names_, calls.at(below(calls.size())));
  }

  std::string file() {
    std::string text;
    for (auto left = 8 + below(30); left > 0; --left) text += line() + (below(4) == 0 ? "\n" : "");
    return text;
  }

  // Replaces, adds, removes or renames in a line.
  std::string edited(const std::string& text) {
    const auto how = below(4);
    return with_line(text, [&](const std::string& old) {
      if (how == 3 && old.find('=') != std::string::npos)
        return fmt::format("v{}_ {}", ++names_, old.substr(old.find('=')));
      if (how == 2) return std::string(old == "\n" ? old : "");
      return line() + (how == 1 ? old : "");
    });
  }

  // As a codemod does: it keeps the names, and may come to an edited line.
  std::string annotated(const std::string& text) {
    return with_line(text, [](const std::string& old) {
      return old.substr(0, old.size() - 1) + "  # checked\n";
    });
  }

  std::string reflowed(const std::string& text) {
    return with_line(text, [](std::string old) {
      if (const auto open = old.find('('); open != std::string::npos)
        old.insert(open + 1, "\n    ");
      return old;
    });
  }

 private:
  template <typename Change>
  std::string with_line(const std::string& text, Change change) {
    const auto lines = textdiff::lines_of(text);
    const auto at = below(lines.size());
    return fmt::format("{}{}{}", textdiff::lines_in(lines, {0, at}), change(std::string(lines[at])),
                       textdiff::lines_in(lines, {at + 1, lines.size()}));
  }

  std::mt19937 random_;
  int names_ = 0;
};

std::set<std::string> names_in_text(const std::string& text) {
  std::set<std::string> names;
  for (const auto line : textdiff::lines_of(text)) {
    if (line.starts_with('v')) names.emplace(line.substr(0, line.find('_')));
  }
  return names;
}

// Hooked edits, among up to three runs that each read the file and write their copy back later.
class StaleHistory {
 public:
  StaleHistory(Scene& scene, unsigned seed) : scene_(scene), author_(seed) {
    scene.next_workspace();
    must(os::write_file(scene.path(), author_.file()));
    for (auto steps = 4 + author_.below(9); steps > 0; --steps) step();
    while (!writers_.empty()) write_back();
    scene.look();
  }

  // The names that the agent added and the file lacks, and those that it removed and are back.
  std::vector<std::string> lost_in(const std::string& text) const {
    std::vector<std::string> lost;
    const auto names = names_in_text(text);
    for (const auto& [name, wanted] : wishes_) {
      if (names.contains(name) != wanted) lost.push_back(name);
    }
    return lost;
  }

 private:
  void step() {
    const auto what = author_.below(8);
    if (writers_.empty() || (what == 0 && writers_.size() < 3)) {
      writers_.emplace_back(scene_.start_run(), scene_.text());
    } else if (what == 1) {
      writers_[author_.below(writers_.size())].second = scene_.text();  // it reads late
    } else if (what == 2) {
      write_back();
    } else if (what == 3) {
      scene_.look();
    } else {
      edit();
    }
  }

  void edit() {
    const auto before = names_in_text(scene_.text());
    scene_.edit(author_.edited(scene_.text()));
    const auto after = names_in_text(scene_.text());
    for (const auto& name : before) {
      if (!after.contains(name)) wishes_[name] = false;
    }
    for (const auto& name : after) {
      if (!before.contains(name)) wishes_[name] = true;
    }
  }

  void write_back() {
    const auto writer = writers_.begin() + static_cast<int>(author_.below(writers_.size()));
    const auto copy = author_.annotated(writer->second);
    must((author_.below(2) == 0 ? os::write_file : os::replace_file)(scene_.path(), copy));
    scene_.end_run(writer->first);
    writers_.erase(writer);
  }

  Scene& scene_;
  Author author_;
  std::vector<std::pair<std::string, std::string>> writers_;  // a run, and what it read
  std::map<std::string, bool> wishes_;
};

TEST(Interleavings, NoEditIsLostWithoutAReport) {
  Scene scene;
  int with_loss = 0;
  int merged = 0;
  for (unsigned seed = 0; seed < histories; ++seed) {
    const StaleHistory history(scene, seed);
    const auto conflicts = scene.conflicts();
    auto unreported = history.lost_in(scene.text());
    if (!unreported.empty()) ++with_loss;
    const auto check = [&](store::Sqlite& database) {
      const auto repaired = merged_content(database, conflicts, scene.text());
      if (!unreported.empty() && repaired && history.lost_in(repaired->value()).empty()) ++merged;
      for (const auto& conflict : conflicts) {
        const auto also = history.lost_in(content_of(database, conflict.edited).value().value());
        std::erase_if(unreported, [&](auto& name) { return std::ranges::count(also, name) == 0; });
      }
    };
    must(scene.journal().read(check));
    EXPECT_EQ(unreported, std::vector<std::string>()) << "seed " << seed;
    scene.close_conflicts();
  }
  EXPECT_GT(with_loss, histories / 2);
  fmt::print("{} histories lost an edit; one merge restored all edits in {}\n", with_loss, merged);
}

// Returns whether a shell call put an earlier version back.
bool edit_ordinarily(Scene& scene, Author& author, bool may_revert) {
  bool reverted = false;
  bool was_own = false;
  auto earlier = scene.text();
  const auto by_shell = [&](const std::string& text) {
    must(scene.journal().shell_began(scene.scope(), "call"));
    scene.write_seen("a.py", text);
    must(scene.journal().shell_ended("a", "call"));
  };
  for (auto steps = 3 + author.below(8); steps > 0; --steps) {
    const auto now = scene.text();
    const auto what = author.below(may_revert ? 9 : 8);
    switch (what) {
      // Only its own change: a tool that made its change again would truly overwrite the undo.
      case 0: scene.edit(was_own ? earlier : now); break;
      case 1: by_shell(author.edited(now)); break;
      case 2: scene.write_seen("a.py", author.reflowed(now)); break;
      case 3: scene.write_seen("a.py", author.annotated(now)); break;
      case 4: scene.write_seen("build.log", fmt::format("built {} bytes\n", now.size())); break;
      case 8:
        by_shell(earlier);
        reverted = true;
        break;
      default: scene.edit(author.edited(now));
    }
    scene.look();
    for (const auto& conflict : scene.conflicts()) EXPECT_EQ(name_of(conflict.kind), "suspected");
    earlier = now;
    was_own = what != 2 && what != 3;
  }
  return reverted;
}

TEST(Interleavings, OrdinaryEditingIsNeverOverwritten) {
  Scene scene;
  std::map<std::string, std::pair<int, int>> suspected;  // of how many
  for (unsigned seed = 0; seed < histories; ++seed) {
    SCOPED_TRACE(seed);
    Author author(seed);
    const bool server = seed % 2 == 0;
    scene.next_workspace();
    must(os::write_file(scene.path(), author.file()));
    const auto run = scene.start_run(server);
    const bool reverted = edit_ordinarily(scene, author, seed % 5 == 0);
    scene.end_run(run);
    scene.look();
    const auto conflicts = scene.conflicts();
    for (const auto& conflict : conflicts)
      EXPECT_EQ(name_of(conflict.kind), server ? "no conflict" : "suspected");
    auto& tally = suspected[server ? "a server" : reverted ? "a build, with a revert" : "a build"];
    tally = {tally.first + (conflicts.empty() ? 0 : 1), tally.second + 1};
    scene.close_conflicts();
  }
  for (const auto& [beside, tally] : suspected)
    fmt::print("suspected beside {}: {} of {}\n", beside, tally.first, tally.second);
}

TEST(JournalSize, GivesUpTheOldestVersionsButNoneOfAConflict) {
  Scene scene;
  const std::string filler(50'000, '#');
  must(os::write_file(scene.path(), "x = 1\n" + filler));
  const auto run = scene.start_run();
  scene.edit("x = 2\n" + filler);
  must(os::write_file(scene.path(), "x = 1\n" + filler));
  scene.end_run(run);
  scene.look();
  const auto conflict = scene.conflicts().at(0);
  const auto check = [&](store::Sqlite& database) {
    std::vector<std::int64_t> others;
    for (const auto* name : {"a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"})
      others.push_back(keep_version(database, name, filler, {}, Origin::Write, 0));
    EXPECT_TRUE(trim_versions_to(database, 600'000));
    EXPECT_FALSE(content_of(database, others.front()));
    EXPECT_TRUE(content_of(database, others.back()));
    EXPECT_FALSE(trim_versions_to(database, 0));
    EXPECT_EQ(edited_content(database, {&conflict, 1}).value(), "x = 2\n" + filler);
  };
  must(scene.journal().write(check));
}

}  // namespace
}  // namespace palms::guard
