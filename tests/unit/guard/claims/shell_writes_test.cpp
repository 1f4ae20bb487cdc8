#include "guard/claims/shell_writes.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "guard/workspace/paths.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/random.hpp"

namespace palms::guard {
namespace {

class ShellWrites : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_TRUE(os::make_folders(os::join(root_, "src")));
    for (const auto* name : {"a.py", "b.py", "src/c.py"})
      ASSERT_TRUE(os::write_file(os::join(root_, name), ""));
  }

  void TearDown() override { (void)os::remove_tree(root_); }

  std::string written(std::string_view script) const {
    std::vector<std::string> names;
    for (const auto& path : files_written_by(script, root_))
      names.push_back(relative_to(root_, resolve_path(root_, path)));
    return fmt::format("{}", fmt::join(names, " "));
  }

 private:
  std::string root_ = resolve_path(testing::TempDir(), "palms-" + os::random_name(10));
};

TEST_F(ShellWrites, FindsEditsInPlace) {
  for (const auto* script :
       {"sed -i s/a/b/ a.py", "sed -Ei.bak -e s/a/b/ a.py", "sed -i '' s/a/b/ a.py",
        "sed s/a/b/ --in-place a.py", "sed -i --expression=p -- a.py", "perl -pi -e s/a/b/ a.py",
        "sudo env A=1 /bin/sed -i p \"$PWD/a.py\"", "bash -lc 'sed -i p a.py'"}) {
    EXPECT_EQ(written(script), "a.py") << script;
  }
  EXPECT_EQ(written("sed -i p *.py */*.py"), "a.py b.py src/c.py");
}

TEST_F(ShellWrites, FindsRedirectionsAndTee) {
  EXPECT_EQ(written("cat > new.py <<EOF\necho > b.py\nEOF"), "new.py");
  EXPECT_EQ(written("echo x >>a.py 2>/dev/null; echo | tee -a b.py"), "a.py b.py");
}

TEST_F(ShellWrites, FindsWhatIsCopiedOverOrMovedAway) {
  EXPECT_EQ(written("cp -p a.py b.py"), "b.py");
  EXPECT_EQ(written("cp \"$DRAFT\" b.py"), "b.py");
  EXPECT_EQ(written("cp a.py b.py src"), "src/a.py src/b.py");
  EXPECT_EQ(written("cp -t src a.py"), "src/a.py");
  EXPECT_EQ(written("mv a.py z.py"), "a.py z.py");
  EXPECT_EQ(written("mv src \"$AWAY\""), "src/c.py");
}

TEST_F(ShellWrites, ExpandsBracesThatAreNotQuoted) {
  EXPECT_EQ(written("mv a.py{.new,}"), "a.py a.py.new");
  EXPECT_EQ(written("cp a.py{,.bak}"), "a.py.bak");
  EXPECT_EQ(written("sed -i 's/x{1,2}/y/' {a,b}.{py,md}"), "a.md a.py b.md b.py");
  EXPECT_EQ(written("tee '{a,b}' {c} ${d,} {e,$'f'"), "{a,b} {c} {e,f");
}

TEST_F(ShellWrites, TakesAComparisonForNoRedirection) {
  EXPECT_EQ(written("[[ x > a.py && y > a.py ]] && echo > b.py"), "b.py");
  EXPECT_EQ(written("[[ -f b.py ]]>a.py"), "a.py");
}

TEST_F(ShellWrites, TellsAFileFromADescriptor) {
  EXPECT_EQ(written("echo x >& a.py 2>&1 3>&- >&$fd"), "a.py");
}

TEST_F(ShellWrites, ReadsAnEscapedQuoteAfterADollar) {
  EXPECT_EQ(written(R"(echo $'it\'s' > a.py; echo $'\\' > b.py)"), "a.py b.py");
  EXPECT_EQ(written(R"(echo $'it\'s > a.py ')"), "");
}

TEST_F(ShellWrites, FollowsCdWithinItsShell) {
  EXPECT_EQ(written("cd src && echo > c.py"), "src/c.py");
  EXPECT_EQ(written("(cd src; make); (echo > a.py); x=$(cd src); echo > b.py"), "a.py b.py");
  EXPECT_EQ(written("pushd src; popd; sh -c 'cd src' > a.py; echo > b.py"), "a.py b.py");
}

TEST_F(ShellWrites, FindsNothingInWhatOnlyReads) {
  for (const auto* script :
       {"sed -n p a.py", "sed -e i a.py", "cat < a.py 2>&1", "perl -Mstrict a.py",
        "echo 'sed -i p a.py > b.py'", "echo > $OUT", "cp", "mv a.py", "sed -i"}) {
    EXPECT_EQ(written(script), "") << script;
  }
}

}  // namespace
}  // namespace palms::guard
