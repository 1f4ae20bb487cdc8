#include "guard/daemon/baseline.hpp"

#include <gtest/gtest.h>

namespace palms::guard::daemon {
namespace {

TEST(Baseline, TakesGitsCopyWhenTheIndexHasTheTimeOfCreation) {
  const FileTime created(std::chrono::seconds(100));
  const FileTime written(std::chrono::seconds(200));
  Baseline baseline;
  baseline.add_tracked("a", {.blob = "abcd", .size = 5, .modified = written, .changed = created});
  const auto& file = *baseline.find("a");
  EXPECT_TRUE(file.looks_like({.size = 5, .modified = written, .changed = written}));
  // Written again, with its old date put back.
  EXPECT_FALSE(file.looks_like(
      {.size = 5, .modified = written, .changed = written + std::chrono::seconds(1)}));
}

}  // namespace
}  // namespace palms::guard::daemon
