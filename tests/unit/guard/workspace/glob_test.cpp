#include "guard/workspace/glob.hpp"

#include <gtest/gtest.h>

#include <string>

namespace palms::guard {
namespace {

TEST(Glob, MatchesAsGitignoreDoes) {
  struct Case {
    const char* glob;
    const char* path;
    bool covered;
  };
  const Case cases[] = {
      {"*.py", "a/b/c.py", true},
      {"*.py", "a.pyc", false},
      {"/a.py", "src/a.py", false},
      {"src/*.py", "src/a.py", true},
      {"src/*.py", "src/x/a.py", false},
      {"src/*.py", "x/src/a.py", false},
      {"src/**/a.py", "src/a.py", true},
      {"src/**/a.py", "src/x/y/a.py", true},
      {"src/**", "src", false},
      {"src/**", "src/x/y", true},
      {"**", "a", true},
      {"gen/", "gen", false},
      {"gen/", "x/gen/a", true},
      {"?.md", "é.md", true},
      {"[a-c].md", "b.md", true},
      {"[!a-c].md", "b.md", false},
      {"[]x]", "]", true},
      {"a[", "a[", true},
      {"\\#a", "#a", true},
      {"\\*", "a", false},
      {"a.py  \r", "a.py", true},
      {"a\\ ", "a ", true},
  };
  for (const auto& [glob, path, covered] : cases)
    EXPECT_EQ(Glob::parse(glob)->covers(path), covered) << glob << " on " << path;
}

TEST(Glob, SkipsCommentsAndBlankLines) {
  for (const auto* line : {"", "  ", "\r", "# a", "!", "/"})
    EXPECT_FALSE(Glob::parse(line)) << line;
  EXPECT_TRUE(Glob::parse("!a")->negated());
  EXPECT_FALSE(Glob::parse("\\!a")->negated());
}

TEST(Glob, TextMatchesOnlyItself) {
  EXPECT_TRUE(name_matches(glob_for("[id] *?\\.tsx"), "[id] *?\\.tsx"));
  EXPECT_FALSE(name_matches(glob_for("[id].tsx"), "i.tsx"));
}

TEST(Glob, EndsOnPatternsThatWouldBacktrackForEver) {
  std::string stars;
  std::string folders;
  std::string path;
  for (int count = 0; count < 100; ++count) {
    stars += "*a";
    folders += "**/a/";
    path += "a/a/";
  }
  EXPECT_FALSE(name_matches(stars + "b", std::string(250, 'a')));
  EXPECT_FALSE(Glob::parse(folders + "b/c")->matches(path + "c", false));
}

}  // namespace
}  // namespace palms::guard
